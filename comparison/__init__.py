"""Compares texts: the terms that distinguish outlets, and the diff between two versions."""
