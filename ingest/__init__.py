"""Discovers links, downloads pages and extracts articles; also reads article files."""
