"""Trains the analysis models in nlp/weights."""
