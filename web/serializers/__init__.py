"""List responses as JSON, CSV and Atom."""
