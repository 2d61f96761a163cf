"""Write operations, one module for each entity."""
