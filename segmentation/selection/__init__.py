"""The choice of K and the evidence for it."""
