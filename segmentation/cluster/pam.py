"""The swap step of FasterPAM (Schubert and Rousseeuw 2021, doi:10.1016/j.is.2021.101804).

Distances are computed as they are needed, to sixteen candidates at a time, so there is no matrix
of them.
"""

import math
from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import inner_kernel, kernel
from segmentry.cluster.nearest import fill_nearest, new_tile, tile_distance
from segmentry.cluster.simd import DOUBLES, fma, if_less, load, splat, sqrt, store


class PamState(NamedTuple):
    points: Floats  # (n, d); of unit length for cosine distance.
    weights: Floats
    manhattan: bool
    cosine: bool
    medoids: Ints  # (k,) rows of the points.
    centers: Floats  # (k, d): those points.
    labels: Ints  # (n,): the nearest medoid.
    first: Floats  # (n,): the distance to it.
    second: Floats  # (n,): the distance to the next.
    tile: Floats  # (d + 3, DOUBLES)
    changes: Floats  # (k, DOUBLES): in cost, by leaving medoid and candidate.


def new_pam_state(
    points: Floats, weights: Floats, start: Ints, manhattan: bool, cosine: bool
) -> PamState:
    """`measure` must follow."""
    (n, d), k = points.shape, len(start)
    return PamState(
        points,
        weights,
        manhattan,
        cosine,
        medoids=start.astype(np.intp),
        centers=np.empty((k, d)),
        labels=np.empty(n, np.int32),
        first=np.empty(n),
        second=np.empty(n),
        tile=new_tile(d),
        changes=np.empty((k, DOUBLES)),
    )


@kernel
def measure(pam: PamState) -> float:
    """Finds each point's two nearest medoids, and returns the cost."""
    points, centers, first, second = pam.points, pam.centers, pam.first, pam.second
    for c in range(len(centers)):
        for j in range(points.shape[1]):
            centers[c, j] = points[pam.medoids[c], j]
    fill_nearest(points, centers, pam.manhattan, pam.labels, first, second, pam.tile)
    cost = 0.0
    for i in range(len(points)):
        if pam.cosine:
            first[i], second[i] = first[i] / 2, second[i] / 2
        elif not pam.manhattan:
            first[i], second[i] = math.sqrt(first[i]), math.sqrt(second[i])
        cost += pam.weights[i] * first[i]
    return cost


@inner_kernel
def _price(pam: PamState) -> None:
    """Fills `changes` for the candidates in the tile.

    A point nearer to the candidate gains whichever medoid leaves. Only a point of the leaving
    medoid can lose, so one pass over the points prices all k swaps.
    """
    changes, shared = pam.changes, splat(0.0)
    for c in range(len(changes)):
        store(changes, c * DOUBLES, shared)
    for i in range(len(pam.points)):
        distance = tile_distance(pam.tile, pam.points, i, pam.manhattan)
        if pam.cosine:
            distance = distance * splat(0.5)
        elif not pam.manhattan:
            distance = sqrt(distance)
        weight, at = splat(pam.weights[i]), pam.labels[i] * DOUBLES
        own, other = splat(pam.first[i]), splat(pam.second[i])
        kept = if_less(distance, own, distance, own)
        shared = fma(weight, kept - own, shared)
        loss = if_less(distance, other, distance, other) - kept
        store(changes, at, fma(weight, loss, load(changes, at)))
    for c in range(len(changes)):
        store(changes, c * DOUBLES, load(changes, c * DOUBLES) + shared)


@kernel
def swap(pam: PamState, candidates: Ints, cost: float, idle: int, enough: int) -> tuple[float, int]:
    """Makes the best swap of each tile of candidates, if it gains. Returns `cost` and `idle` anew.

    `idle` counts the candidates since the last swap, and the work ends when it reaches `enough`.
    """
    for start in range(0, len(candidates), DOUBLES):
        if idle >= enough:
            break
        count = min(DOUBLES, len(candidates) - start)
        for r in range(DOUBLES):
            for j in range(pam.points.shape[1]):
                pam.tile[j, r] = pam.points[candidates[start + r % count], j]
        _price(pam)
        best, leaving, entering = -1e-12 * cost, -1, -1
        for c in range(len(pam.changes)):
            for r in range(count):
                if pam.changes[c, r] < best:
                    best, leaving, entering = pam.changes[c, r], c, candidates[start + r]
        idle += count
        if leaving >= 0:
            pam.medoids[leaving] = entering
            cost, idle = measure(pam), 0
    return cost, idle
