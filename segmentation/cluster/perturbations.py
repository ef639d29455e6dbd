"""The kernels of the local search: change some centres, run Lloyd, and record where it ends."""

from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import index, inner_kernel, kernel, twin
from segmentry.cluster.descent import StepLimits, converge
from segmentry.cluster.momentum import CENTERS, SUMS
from segmentry.cluster.rng import scramble, uniform
from segmentry.cluster.seeding import add_centers
from segmentry.cluster.simd import (
    SHORT,
    absolute,
    fma,
    if_less,
    lane_count,
    least,
    load,
    load_short,
    splat,
    splat_short,
    store,
    total,
)
from segmentry.cluster.workspace import (
    AT_ONCE,
    LABEL,
    NEAREST,
    SECOND,
    WEIGHT,
    Workspace,
    distances,
    pack,
    round_centers,
)

_BREATH_STEPS = 6
_MOST_PASSES = 50  # Of Hartigan's moves, after one run.


class Perturbation(NamedTuple):
    """Of k centres, replaces `dropped` random ones by k-means++. A restart drops them all.

    With `extra`, as many more are added, all settle for a few steps, and the least useful go
    again. That is breathing k-means (Fritzke 2020, arXiv:2006.15666).
    """

    k: int
    dropped: int
    extra: int = 0
    greedy: bool = False
    seed: int = 0  # The move's place in its series is added.
    follows: bool = False  # Whether it starts from the best so far, and not from its own start.


class Descents(NamedTuple):
    """The Lloyd run that followed each move. The moves come in series, which are independent."""

    start: Floats  # (series, moves, k, d)
    centers: Floats  # (series, moves, k, d)
    wcss: Floats  # (series, moves)
    steps: Ints  # (series, moves): 0 if the run was cut short.
    labels: Ints  # (series, n) in each one's best run, or (series, 0). 0 for a weightless point.


@inner_kernel
def _copy(source: Floats, row: int, target: Floats, place: int, rows: int) -> None:
    width = source.shape[1]
    for j in range(0, rows * width, SHORT):
        store(target, place * width + j, load_short(source, row * width + j))


@inner_kernel
def _squared_distance(a: Floats, row: int, b: Floats, other: int) -> float:
    """Between padded rows, several columns at a time."""
    width, result = a.shape[1], splat_short(0.0)
    for j in range(0, width, SHORT):
        step = load_short(a, row * width + j) - load_short(b, other * width + j)
        result = fma(step, step, result)
    return float(total(result))


@inner_kernel
def _pull(centers: Floats, c: int, points: Floats, i: int, share: float) -> None:
    """Moves a centre by a share of its way to a point."""
    width = points.shape[1]
    for j in range(0, width, SHORT):
        center = load_short(centers, c * width + j)
        step = load_short(points, i * width + j) - center
        store(centers, c * width + j, fma(step, splat_short(share), center))


@inner_kernel
def _note_costs(space: Workspace, k: int, pulling: float) -> None:
    """Notes what each slot costs in its own cluster as NEAREST, and in the next best as SECOND.

    With `pulling` 0 these are squared distances. With 1 they allow for the centre's moving.
    """
    tiles, notes, slots = space.tiles, space.notes, space.notes.shape[1]
    real = tiles.dtype.type
    round_centers(space, k)
    for block in range(space.packed[0]):
        at = block * lane_count(tiles)
        label = load(notes, LABEL * slots + at)
        weight = load(notes, WEIGHT * slots + at) * splat(real(pulling))
        own = second = splat(real(np.inf))
        for first in range(0, k, AT_ONCE):
            c = first
            for distance in distances(tiles, block, space.rounded, first, k):
                size = splat(real(space.clusters[SUMS, min(c, k - 1), -1]))
                half, unlike = splat(real(0.5)), absolute(label - splat(real(c)))
                cost = distance * (size / if_less(unlike, half, size - weight, size + weight))
                own = if_less(unlike, half, cost, own)
                second = if_less(unlike, half, second, least(cost, second))
                c += 1
        store(notes, NEAREST * slots + at, own)
        store(notes, SECOND * slots + at, second)


@inner_kernel
def _prune(space: Workspace, k: int, grown: int) -> None:
    """Keeps the k of `grown` centres whose loss would cost most."""
    notes, centers, utility = space.notes, space.clusters[CENTERS], space.clusters[SUMS, :, 0]
    for c in range(grown):
        utility[c] = 0
    for i in range(space.packed[0] * lane_count(notes)):
        loss = notes[WEIGHT, i] * (notes[SECOND, i] - notes[NEAREST, i])
        utility[np.uintp(index(notes[LABEL, i]))] += loss
    for last in range(grown - 1, k - 1, -1):
        useless, neighbor, gap = last, last, np.inf
        for c in range(last):
            if utility[c] < utility[useless]:
                useless = c
        for c in range(last + 1):
            distance = _squared_distance(centers, c, centers, useless)
            if c != useless and distance < gap:
                neighbor, gap = c, distance
        utility[neighbor] = np.inf  # Two close centres look useless only while both are there.
        utility[useless] = utility[last]
        _copy(centers, last, centers, useless, index(1))


@inner_kernel
def _hartigan(space: Workspace, k: int) -> bool:
    """Moves single points, and their two means with them, where that gains. Tells whether any did.

    Lloyd's algorithm overlooks that a point pulls its own centre towards it. With few points that
    hides real gains (Telgarsky and Vattani 2010, "Hartigan's Method: k-means Clustering without
    Voronoi"). Only those are tried whose noted costs promise a gain.
    """
    points, notes = space.points, space.notes
    centers, sizes = space.clusters[CENTERS], space.clusters[SUMS, :, -1]
    moved = False
    for slot in range(space.packed[0] * lane_count(notes)):
        if not notes[SECOND, slot] < notes[NEAREST, slot]:
            continue
        i, own, weight = space.origins[slot], index(notes[LABEL, slot]), notes[WEIGHT, slot]
        target, rest = own, sizes[own] - weight
        if rest > 1e-9 * weight > 0:
            lowest = _squared_distance(points, i, centers, own) * sizes[own] / rest * (1 - 1e-9)
            for c in range(k):
                cost = _squared_distance(points, i, centers, c) * sizes[c]
                if c != own and cost < lowest * (sizes[c] + weight):
                    target, lowest = c, cost / (sizes[c] + weight)
        if target != own:
            notes[LABEL, slot], sizes[own], moved = target, rest, True
            sizes[target] += weight
            _pull(centers, own, points, i, -weight / rest)
            _pull(centers, target, points, i, weight / sizes[target])
    return moved


@kernel
def descend_all(
    space: Workspace,
    weights: Floats,
    moves: Ints,
    given: Floats,
    limits: StepLimits,
    cost: float,
    polish: float,
    ends: Descents,
) -> None:
    """Makes the `moves` (series, moves, fields of `Perturbation`), and fills `ends`.

    Each series packs its row of `weights`, if there is one. `given` (series, moves, k, width) has
    the moves' own starts, and the first of those is the best so far, with WCSS `cost`. A run that
    ends within the factor `polish` of the best gets Hartigan's moves as well. All centres are
    padded here, as the workspace's are.
    """
    centers, each = space.clusters[CENTERS], moves.shape[1]
    for series in range(len(moves)):
        if series < len(weights):
            pack(space, weights, series)
        best, rival = given[series, 0], cost
        for at in range(each):
            move = moves[series, at]
            k, kept, grown = move[0], move[0] - move[1], move[0] + move[2]
            stream = scramble(move[4] + at)
            if kept:
                _copy(best if move[5] else given[series, at], index(0), centers, index(0), k)
            for last in range(k - 1, kept - 1 if kept else k, -1):
                gone = index(uniform(stream, -1 - last) * (last + 1))
                _copy(centers, last, centers, gone, index(1))
            if 0 < kept < grown:
                converge(space, kept, StepLimits(index(0), 0.0, limits.momentum, np.inf), np.inf)
            add_centers(space, kept, grown, stream, move[3] > 0)
            if grown > k:
                brief = StepLimits(index(_BREATH_STEPS), limits.floor, limits.momentum, np.inf)
                converge(space, grown, brief, np.inf)
                _note_costs(space, grown, 0.0)
                _prune(space, k, grown)
            _copy(centers, index(0), ends.start[series, at], index(0), k)
            steps, wcss = converge(space, k, limits, rival)
            passes = 0
            while steps and wcss < rival * polish and passes < _MOST_PASSES:
                _note_costs(space, k, 1.0)
                if not _hartigan(space, k):
                    break
                passes += 1
            if passes:
                taken, wcss = converge(space, k, limits, rival)
                steps = steps + taken if taken else 0
            ends.steps[series, at], ends.wcss[series, at] = steps, wcss
            _copy(centers, index(0), ends.centers[series, at], index(0), k)
            if wcss < rival:
                best, rival = ends.centers[series, at], wcss
                for slot in range(
                    space.packed[0] * lane_count(space.notes) if ends.labels.size else 0
                ):
                    ends.labels[series, space.origins[slot]] = space.notes[LABEL, slot]


descend_all_precisely = twin(descend_all, "descend_all_precisely")
