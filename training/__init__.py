"""Corpus readers, training and evaluation."""
