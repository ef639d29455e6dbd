"""The swap step of FasterPAM (Schubert and Rousseeuw 2021, doi:10.1016/j.is.2021.101804).

Distances are taken to sixteen candidates at a time. Only few points have a table of them.
"""

from typing import Any, NamedTuple

import numpy as np

from segmentry.cluster import simd
from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import index, inner_kernel, kernel
from segmentry.cluster.nearest import fill_tile, new_tile, tile_distance
from segmentry.cluster.simd import (
    DOUBLES,
    aligned,
    element,
    fma,
    if_less,
    least,
    load,
    splat,
    sqrt,
    store,
    total,
)

# The rows of `PamState.notes`: each point's weight, its nearest medoid, and the distances to that
# and to the next.
WEIGHT, LABEL, FIRST, SECOND = range(4)


class Distances(NamedTuple):
    points: Floats  # (n, d); of unit length for cosine distance.
    manhattan: bool
    cosine: bool
    table: Floats  # (blocks, n, DOUBLES), or empty. With it, the candidates are all points in turn.


class PamState(NamedTuple):
    """For one thread at a time."""

    distances: Distances
    medoids: Ints  # (k,): those that `notes` describes.
    notes: Floats  # (4, blocks * DOUBLES)
    tile: Floats  # (d + 3, DOUBLES)
    changes: Floats  # (k, DOUBLES): in cost, by leaving medoid and candidate.


class PamRuns(NamedTuple):
    medoids: Ints  # (runs, k) rows of the points.
    costs: Floats  # Infinite before the first step.
    idle: Ints  # The candidates since each one's last swap.


def new_distances(points: Floats, manhattan: bool, cosine: bool, tabled: bool) -> Distances:
    n, d = points.shape
    distances = Distances(points, manhattan, cosine, np.empty((0, n, DOUBLES)))
    if not tabled:
        return distances
    table = aligned((-(-n // DOUBLES), n, DOUBLES))
    _fill_table(distances, new_tile(d), table)
    return Distances(points, manhattan, cosine, table)


def new_pam_state(distances: Distances, weights: Floats, k: int) -> PamState:
    n, d = distances.points.shape
    notes = aligned((4, -(-n // DOUBLES) * DOUBLES))
    notes[WEIGHT, :n] = weights
    return PamState(distances, np.full(k, -1, np.intp), notes, new_tile(d), aligned((k, DOUBLES)))


@inner_kernel
def _to_block(distances: Distances, tile: Floats, block: int, row: int) -> Any:
    """From a point to those of a block, as lanes. Without a table, they must be in the tile."""
    if len(distances.table):
        return load(distances.table, (block * len(distances.points) + row) * DOUBLES)
    distance = tile_distance(tile, distances.points, row, distances.manhattan)
    if distances.cosine:
        return distance * splat(0.5)
    return distance if distances.manhattan else sqrt(distance)


@kernel
def _fill_table(distances: Distances, tile: Floats, table: Floats) -> None:
    n = len(distances.points)
    for block in range(len(table)):
        fill_tile(tile, distances.points, block * DOUBLES, min(DOUBLES, n - block * DOUBLES))
        for row in range(n):
            store(table, (block * n + row) * DOUBLES, _to_block(distances, tile, block, row))


@inner_kernel
def _measure(pam: PamState) -> float:
    """Notes each point's two nearest medoids, and returns the cost."""
    distances, notes, slots = pam.distances, pam.notes, pam.notes.shape[1]
    cost = splat(0.0)
    for at in range(0, slots, DOUBLES):
        if not len(distances.table):
            fill_tile(pam.tile, distances.points, at, min(DOUBLES, len(distances.points) - at))
        first, second, label = splat(np.inf), splat(np.inf), splat(0.0)
        for c in range(len(pam.medoids)):
            distance = _to_block(distances, pam.tile, at // DOUBLES, element(pam.medoids, c))
            second = least(second, if_less(first, distance, distance, first))
            label = if_less(distance, first, splat(np.float64(c)), label)
            first = least(first, distance)
        store(notes, LABEL * slots + at, label)
        store(notes, FIRST * slots + at, first)
        store(notes, SECOND * slots + at, second)
        cost = fma(first, load(notes, WEIGHT * slots + at), cost)
    return float(total(cost))


@inner_kernel
def _price(pam: PamState, block: int) -> Any:
    """Fills `changes` for a block of candidates, and returns the lowest for each, as lanes.

    A point nearer to the candidate gains whichever medoid leaves. Only a point of the leaving
    medoid can lose, so one pass over the points prices all k swaps.
    """
    changes, notes, slots = pam.changes, pam.notes, pam.notes.shape[1]
    shared, lowest = splat(0.0), splat(np.inf)
    for c in range(len(changes)):
        store(changes, c * DOUBLES, shared)
    for i in range(len(pam.distances.points)):
        distance = _to_block(pam.distances, pam.tile, block, i)
        weight = splat(element(notes, WEIGHT * slots + i))
        own = splat(element(notes, FIRST * slots + i))
        kept, at = least(distance, own), np.intp(element(notes, LABEL * slots + i)) * DOUBLES
        shared = fma(weight, kept - own, shared)
        loss = least(distance, splat(element(notes, SECOND * slots + i))) - kept
        store(changes, at, fma(weight, loss, load(changes, at)))
    for c in range(len(changes)):
        change = load(changes, c * DOUBLES) + shared
        store(changes, c * DOUBLES, change)
        lowest = least(lowest, change)
    return lowest


@inner_kernel
def _swap_best(pam: PamState, candidates: Ints, start: int, cost: float) -> bool:
    """Makes the best swap with the DOUBLES candidates from `start`. Tells whether one gained."""
    points, count = pam.distances.points, min(DOUBLES, len(candidates) - start)
    for r in range(0 if len(pam.distances.table) else DOUBLES):
        for j in range(points.shape[1]):
            pam.tile[j, r] = points[candidates[start + r % count], j]
    best = simd.lowest(_price(pam, candidates[start] // DOUBLES))
    if not best < -1e-12 * cost:
        return False
    leaving, bits = index(-1), index(0)
    while not bits:
        leaving += 1
        bits = simd.not_above(load(pam.changes, leaving * DOUBLES), splat(best))
    pam.medoids[leaving] = candidates[start + simd.first_bit(bits)]
    return True


@kernel
def swap(pam: PamState, runs: PamRuns, candidates: Ints, enough: int) -> None:
    """Takes each run through the candidates, or until `enough` in a row have gained nothing."""
    for run in range(len(runs.medoids)):
        is_stale = runs.costs[run] == np.inf
        for c in range(len(pam.medoids) if runs.idle[run] < enough else 0):
            is_stale |= pam.medoids[c] != runs.medoids[run, c]
            pam.medoids[c] = runs.medoids[run, c]
        start = index(0)
        while runs.idle[run] < enough:
            if is_stale:
                runs.costs[run] = _measure(pam)
                for c in range(len(pam.medoids)):
                    runs.medoids[run, c] = pam.medoids[c]
                for earlier in range(run):
                    if runs.costs[earlier] == runs.costs[run]:  # That run goes on for both.
                        runs.idle[run] = enough
            if start >= len(candidates) or runs.idle[run] >= enough:
                break
            is_stale = _swap_best(pam, candidates, start, runs.costs[run])
            runs.idle[run] = (
                0 if is_stale else runs.idle[run] + min(DOUBLES, len(candidates) - start)
            )
            start += DOUBLES
