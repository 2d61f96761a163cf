"""The article model's feature families."""
