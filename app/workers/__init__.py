"""Worker pools, and the functions that they execute."""
