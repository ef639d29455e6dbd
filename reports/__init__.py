"""A stored run in, one HTML page out."""
