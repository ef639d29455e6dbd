"""Where the WCSS curve bends."""

import numpy as np

from segmentry.cluster.arrays import Floats, Ints

LEAST_BEND = 0.05


def bends(ks: Ints, wcss: Floats) -> Floats:
    """How far each point lies below the straight line between the curve's ends.

    This is the distance that Kneedle uses (Satopaa et al. 2011), but as a share of the first WCSS
    and not of the curve's own range, which would magnify a curve that is all but flat.
    """
    if wcss[0] == 0:
        return np.zeros(len(ks))
    line = np.interp(ks, ks[[0, -1]], wcss[[0, -1]])
    return np.asarray((line - wcss) / wcss[0])


def elbow(ks: Ints, wcss: Floats) -> int | None:
    """The K at the sharpest bend, or None if the curve has no elbow."""
    bend = bends(ks, wcss)
    return int(ks[bend.argmax()]) if bend.max() >= LEAST_BEND else None
