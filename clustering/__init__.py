"""Near-duplicate detection, event clustering and stable event ids."""
