"""The k-means core and its variants: arrays in, arrays out."""
