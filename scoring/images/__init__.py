"""Detects techniques in images. Every module except `result` requires the `images` extra."""
