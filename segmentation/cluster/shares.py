"""How soft k-means and fuzzy c-means share a row out among the clusters."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.compiling import inner_kernel, kernel
from segmentry.cluster.nearest import fill_tile, tile_distance
from segmentry.cluster.powers import exp2, power
from segmentry.cluster.simd import DOUBLES, fma, if_less, least, load, splat, store, total

_LARGEST = sys.float_info.max


class Membership(NamedTuple):
    """How a row is shared out, by its squared distances D to the centres.

    Soft: in proportion to exp(-value * D) (MacKay 2003, Information Theory, Inference, and
    Learning Algorithms, chapter 20). Fuzzy: to D ** (-1 / (value - 1)) (Bezdek, Ehrlich and Full
    1984, doi:10.1016/0098-3004(84)90020-7).
    """

    fuzzy: bool
    value: float


@inner_kernel
def _affinities(tile: Floats, centers: Floats, membership: Membership, lanes: Floats) -> Any:
    """Finds a tile's shares as multiples of the nearest centre's, so that none can overflow.

    They go to the first k rows of `lanes`, and their pulls, which if fuzzy are their m-th powers,
    to the next k. Returns their sum, and the squared distance to the nearest centre.
    """
    k, nearest, whole = len(centers), splat(np.inf), splat(0.0)
    for c in range(k):
        squared = tile_distance(tile, centers, c, False)
        store(lanes, c * DOUBLES, squared)
        nearest = least(nearest, squared)
    rate = splat(-min(membership.value / math.log(2), _LARGEST))
    for c in range(k):
        squared = load(lanes, c * DOUBLES)
        if membership.fuzzy:
            ratio = if_less(nearest, squared, nearest / squared, splat(1.0))
            share = ratio if membership.value == 2 else power(ratio, 1 / (membership.value - 1))
            pull = share * ratio
        else:
            share = pull = exp2((squared - nearest) * rate)
        store(lanes, c * DOUBLES, share)
        store(lanes, (k + c) * DOUBLES, pull)
        whole = whole + share
    return whole, nearest


@kernel
def fill_shares(
    points: Floats, centers: Floats, membership: Membership, shares: Floats, tile: Floats
) -> float:
    """Fills `shares` (n, k), and returns a sum that is finite if all the points are.

    `tile` is from `new_tile`, for d + 2 * k columns.
    """
    (n, d), checksum = points.shape, splat(0.0)
    lanes = tile[d:]
    for start in range(0, n, DOUBLES):
        count = min(DOUBLES, n - start)
        fill_tile(tile, points, start, count)
        whole, nearest = _affinities(tile, centers, membership, lanes)
        checksum = checksum + nearest
        for c in range(len(centers)):
            store(lanes, c * DOUBLES, load(lanes, c * DOUBLES) / whole)
            for r in range(count):
                shares[np.uintp(start + r), c] = lanes[c, r]
    return float(total(checksum))


@kernel
def fill_sums(
    points: Floats,
    weights: Floats,
    centers: Floats,
    membership: Membership,
    sums: Floats,
    tile: Floats,
) -> None:
    """Fills `sums` (k, width) with the points' pulls on each centre, in the form of `momentum`.

    `tile` is from `new_tile`, for (k + 1) * (d + 3) columns.
    """
    (n, d), k = points.shape, len(centers)
    lanes, running = tile[d + 1 :], tile[d + 1 + 2 * k :]
    for at in range(k * (d + 1)):
        store(running, at * DOUBLES, splat(0.0))
    exponent = min(membership.value, 700 / math.log(k + 1))  # Or the power would overflow.
    for start in range(0, n, DOUBLES):
        count = min(DOUBLES, n - start)
        fill_tile(tile, points, start, count)
        whole = _affinities(tile, centers, membership, lanes)[0]
        if count < DOUBLES:
            for r in range(DOUBLES):
                tile[d, r] = weights[start + r] if r < count else 0.0
        own = load(tile, d * DOUBLES) if count < DOUBLES else load(weights, start)
        factor = own / (power(whole, exponent) if membership.fuzzy else whole)
        store(tile, d * DOUBLES, splat(1.0))
        for c in range(k):
            pull = load(lanes, (k + c) * DOUBLES) * factor
            for j in range(d + 1):
                at = (c * (d + 1) + j) * DOUBLES
                store(running, at, fma(pull, load(tile, j * DOUBLES), load(running, at)))
    for c in range(k):
        for j in range(sums.shape[1]):
            sums[c, j] = total(load(running, (c * (d + 1) + min(j, d)) * DOUBLES))
