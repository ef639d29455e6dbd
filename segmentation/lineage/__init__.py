"""A run beside the runs before it: matching, moves and drift."""
