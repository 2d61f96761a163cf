"""The operator's pages and routes."""
