"""Scores an article's text."""
