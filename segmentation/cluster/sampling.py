"""Weighted samples of the rows, for data too wide for the box tree and for k-medoids."""

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.nearest import nearest, nearest_two
from segmentry.cluster.quick import quick_centers

STRATUM_BITS = 5
_PILOT = 512


def importance(points: Floats, weights: Floats, middle: Floats) -> Floats:
    """Each point's chance of being drawn: half by its weight, half by its share of the scatter.

    Far points are drawn more often and weigh less, so that a small distant group is not missed
    (Bachem, Lucic and Krause 2018, doi:10.1145/3219819.3219973).
    """
    share = weights / weights.sum()
    far = share * nearest_two(points, middle[None])[1]
    return np.asarray((share + far / (far.sum() or 1)) / 2)


def draw(weights: Floats, probabilities: Floats, size: int) -> tuple[Ints, Floats]:
    """The positions and weights of about `size` points, by systematic sampling."""
    probabilities = np.minimum(probabilities * size, 1)
    reach = probabilities.cumsum()
    drawn = reach.searchsorted(np.arange(0.5, reach[-1]))
    return drawn, weights[drawn] / probabilities[drawn]


def strata(X: Floats, hashes: Ints) -> Ints:
    """A rough grouping of the rows, by k-means on those with the lowest hashes."""
    if len(X) <= 4 * _PILOT:
        return np.zeros(len(X), np.int32)
    lowest = np.flatnonzero(hashes <= np.partition(hashes, _PILOT)[_PILOT])
    pilot = X[lowest[np.unique(hashes[lowest], return_index=True)[1]]]
    k = min(1 << STRATUM_BITS, len(pilot))
    return nearest(X, quick_centers(pilot, k, count=1))
