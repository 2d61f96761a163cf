"""Read queries shared by the pages and the API."""
