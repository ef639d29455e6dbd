"""How to read a segment's stability (Hennig 2007). Apart from the kernels, for the report's use."""

STABLE, DISSOLVED = 0.75, 0.6  # Between the two, a segment is there but its borders are loose.
