"""The scaling and the centres that place a customer in a segment."""
