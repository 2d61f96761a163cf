"""Request handling shared by many routes: caching, security guards and rate limiting."""
