"""Trains the image scorer's gates and head."""
