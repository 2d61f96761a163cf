"""The reader's pages and the JSON API."""
