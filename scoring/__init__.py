"""Propaganda scores for text and images. The models never receive an outlet, a URL or a date."""
