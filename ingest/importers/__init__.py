"""Readers for the article files and spreadsheets that users supply."""
