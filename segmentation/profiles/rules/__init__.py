"""Short rules in real units that approximate the segments."""
