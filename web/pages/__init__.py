"""HTML pages. Each uses the same query as its API route."""
