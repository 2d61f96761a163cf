"""The one HTTP client that does all downloading."""
