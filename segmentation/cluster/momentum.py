"""The update step that every k-means loop shares: centres go to their means, or a little past."""

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.compiling import inner_kernel
from segmentry.cluster.simd import SHORT, element, fma, load_short, splat_short, store, total

# The layers of `clusters` (3, room, width). Points are padded to the width with at least one 1.0,
# so the last column of a cluster's weighted sums is its weight.
CENTERS, SUMS, LAST_MEANS = range(3)


def padded_width(columns: int) -> int:
    return (columns // SHORT + 1) * SHORT


def padded(points: Floats) -> Floats:
    result = np.ones((*points.shape[:-1], padded_width(points.shape[-1])))
    result[..., : points.shape[-1]] = points
    return result


def new_clusters(centers: Floats) -> Floats:
    return padded(centers[None].repeat(3, axis=0))


@inner_kernel
def move_centers(clusters: Floats, k: int, streak: float, least: float) -> tuple[float, float]:
    """Moves those of k centres that have more than the `least` weight.

    After a `streak` of steps they overshoot in the direction of the last one, and start afresh
    whenever that points uphill (O'Donoghue and Candès 2015, doi:10.1007/s10208-013-9150-3). On a
    continuum this takes several times fewer iterations. Returns the squared shift, and the streak
    that was used: with 0, the centres are now the means.
    """
    _, room, width = clusters.shape
    sums, last = SUMS * room * width, LAST_MEANS * room * width
    downhill = shift = splat_short(0.0)
    for c in range(k if streak > 0 else 0):
        weight = element(clusters, sums + (c + 1) * width - 1)
        for at in range(c * width, (c + 1) * width if weight > least else 0, SHORT):
            mean = load_short(clusters, sums + at) / splat_short(weight)
            pull = (mean - load_short(clusters, at)) * splat_short(weight)
            downhill = fma(pull, mean - load_short(clusters, last + at), downhill)
    used = streak if total(downhill) > 0 else 0.0
    push = splat_short(used / (used + 3))
    for c in range(k):
        weight = element(clusters, sums + (c + 1) * width - 1)
        for at in range(c * width, (c + 1) * width if weight > least else 0, SHORT):
            mean = load_short(clusters, sums + at) / splat_short(weight)
            center = mean + push * (mean - load_short(clusters, last + at))
            step = center - load_short(clusters, at)
            shift = fma(step, step, shift)
            store(clusters, at, center)
            store(clusters, last + at, mean)
    return total(shift), used
