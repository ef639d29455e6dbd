"""Reading one source on several workers, each for a share of its customers."""
