"""Baselines that reimplement the published methods."""
