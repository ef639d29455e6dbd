"""Each row's nearest centre, by the arithmetic that defines it everywhere in Segmentry.

A squared distance is the float64 sum of (x - c) * (x - c) in column order, and a tie goes to the
lowest id. Plain SQL does the same sums, and so gives the same labels.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import as_floats, as_matrix, bad_value
from segmentry.cluster.compiling import inner_kernel, kernel
from segmentry.cluster.simd import (
    DOUBLES,
    SHORT,
    absolute,
    aligned,
    element,
    if_less,
    load,
    load_padded,
    prefetch,
    splat,
    splat_short,
    sqrt,
    store,
    total,
    transpose,
)
from segmentry.cluster.threads import blocks, parallel_map
from segmentry.errors import InputError

_BLOCK_VALUES = 1 << 18
_AHEAD = 256  # Values.


def row_blocks(points: Floats) -> list[slice]:
    """The rows in pieces that are each worth a thread's while."""
    return blocks(len(points), DOUBLES * (1 + _BLOCK_VALUES // (DOUBLES * points.shape[1])))


def nearest(X: Any, centers: Any) -> Ints:
    """The int32 id of each row's nearest centre."""
    return _search(X, centers, manhattan=False, distances=False)[0]


def nearest_two(X: Any, centers: Any, manhattan: bool = False) -> tuple[Ints, Floats, Floats]:
    """Each row's nearest centre, and its squared distances to that and to the second nearest.

    With one centre, the second distance is infinite. Manhattan distances are not squared.
    """
    return _search(X, centers, manhattan, distances=True)


def all_distances(
    X: Floats, centers: Floats, manhattan: bool = False, root: bool = False
) -> Floats:
    """The (rows, k) squared distances or their roots, or Manhattan distances."""
    result = np.empty((len(X), len(centers)))
    each_block(
        X, lambda at, tile: _fill_distances(X[at], centers, manhattan, root, result[at], tile)
    )
    return result


def wcss_of(points: Floats, weights: Floats, centers: Floats, labels: Ints) -> float:
    """The weighted sum of squared distances from points to the centres that `labels` names."""

    def part(rows: slice) -> float:
        return sum_of_squares(points[rows], weights[rows], centers, labels[rows])

    return sum(parallel_map(part, row_blocks(points)))


def _search(X: Any, centers: Any, manhattan: bool, distances: bool) -> tuple[Ints, Floats, Floats]:
    X, centers = as_floats(X), as_matrix(centers, "centers")
    if X.shape[1] != centers.shape[1]:
        raise InputError(f"X has {X.shape[1]} columns, but the centres have {centers.shape[1]}.")
    labels = np.empty(len(X), np.int32)
    first, second = np.empty((2, len(X) if distances else 0))

    def part(rows: slice, tile: Floats) -> float:
        results = labels[rows], first[rows], second[rows]
        return fill_nearest(X[rows], centers, manhattan, *results, tile)

    each_block(X, part)
    return labels, first, second


def each_block(X: Floats, work: Callable[[slice, Floats], float], spare: int = 0) -> None:
    """`work` returns a sum of distances. It is finite only if X is, which saves a pass to check.

    It gets some rows, and a tile with `spare` more columns than X.
    """
    sums = parallel_map(lambda rows: work(rows, new_tile(X.shape[1] + spare)), row_blocks(X))
    if not math.isfinite(sum(sums)):
        raise bad_value(X)


def new_tile(columns: int) -> Floats:
    """Room for DOUBLES points, one in each lane, and for three rows of results."""
    return aligned((columns + 3, DOUBLES))


@inner_kernel
def fill_tile(tile: Floats, points: Floats, start: int, count: int) -> None:
    """Puts `count` points from `start` in the lanes. The last one also fills any left over."""
    d = points.shape[1]
    whole = d - d % SHORT if count == DOUBLES else 0
    for j in range(0, whole, SHORT):
        transpose(points, start * d + j, d, tile, j * DOUBLES)
    for j in range(whole, d):
        if count == DOUBLES:  # The usual case is quicker without `min`.
            for r in range(DOUBLES):
                tile[j, r] = element(points, (start + r) * d + j)
        else:
            for r in range(DOUBLES):
                tile[j, r] = element(points, (start + min(r, count - 1)) * d + j)


@inner_kernel
def squared_distance(a: Floats, row: int, b: Floats, other: int) -> float:
    """Between `a[row]` and `b[other]`."""
    columns = a.shape[1]
    result = 0.0
    for j in range(columns):
        step = element(a, row * columns + j) - element(b, other * columns + j)
        result += step * step
    return result


@inner_kernel
def tile_distance(tile: Floats, points: Floats, row: int, manhattan: bool) -> Any:
    """From `points[row]` to each of the points in a (d, DOUBLES) tile, as lanes."""
    d = points.shape[1]
    distance = splat(0.0)
    if manhattan:
        for j in range(d):
            step = load(tile, j * DOUBLES) - splat(element(points, row * d + j))
            distance = distance + absolute(step)
    else:
        for j in range(d):
            step = load(tile, j * DOUBLES) - splat(element(points, row * d + j))
            distance = distance + step * step
    return distance


@inner_kernel
def _two_distances(
    tile: Floats, points: Floats, a: int, b: int, manhattan: bool
) -> tuple[Any, Any]:
    """`tile_distance` from two rows. One sum alone would leave the adders waiting for it."""
    if manhattan:
        return tile_distance(tile, points, a, manhattan), tile_distance(tile, points, b, manhattan)
    d = points.shape[1]
    first = second = splat(0.0)
    for j in range(d):
        column = load(tile, j * DOUBLES)
        step = column - splat(element(points, a * d + j))
        first = first + step * step
        step = column - splat(element(points, b * d + j))
        second = second + step * step
    return first, second


@kernel
def sum_of_squares(points: Floats, weights: Floats, centers: Floats, labels: Ints) -> float:
    d = points.shape[1]
    result = splat_short(0.0)
    for i in range(len(points)):
        prefetch(points, i * d + _AHEAD)
        center, distance = element(labels, i) * d, splat_short(0.0)
        for j in range(0, d, SHORT):
            step = load_padded(points, i * d + j, d - j) - load_padded(centers, center + j, d - j)
            distance = distance + step * step
        result = result + splat_short(element(weights, i)) * distance
    return float(total(result))


@kernel
def _fill_distances(
    points: Floats, centers: Floats, manhattan: bool, root: bool, result: Floats, tile: Floats
) -> float:
    """Fills `result` (n, k), and returns a sum that is finite if all the points are."""
    n, d = points.shape
    checksum = splat(0.0)
    for start in range(0, n, DOUBLES):
        count = min(DOUBLES, n - start)
        fill_tile(tile, points, start, count)
        for c in range(len(centers)):
            distance = tile_distance(tile, centers, c, manhattan)
            checksum = checksum + distance
            store(tile, d * DOUBLES, sqrt(distance) if root else distance)
            for r in range(count):
                result[np.uintp(start + r), c] = tile[d, r]
    return float(total(checksum))


@kernel
def fill_nearest(
    points: Floats,
    centers: Floats,
    manhattan: bool,
    labels: Ints,
    first: Floats,
    second: Floats,
    tile: Floats,
) -> float:
    """Fills `labels` (n,), and `first` and `second` unless they are empty.

    `tile` is from `new_tile`. The result is finite if all the points are.
    """
    (n, d), k = points.shape, len(centers)
    checksum = splat(0.0)
    for start in range(0, n, DOUBLES):
        count = min(DOUBLES, n - start)
        fill_tile(tile, points, start, count)
        best, runner_up, label = splat(np.inf), splat(np.inf), splat(0.0)
        ahead = (start + 2 * DOUBLES) * d
        for c in range(0, k, 2):
            # Wide rows are fetched from memory a share at a time, while the distances are summed.
            for at in range(c * d * DOUBLES // k, (c + 2) * d * DOUBLES // k if d > 8 else 0, 8):
                prefetch(points, ahead + at)
            pair = _two_distances(tile, centers, c, min(c + 1, k - 1), manhattan)
            for other in range(c, min(c + 2, k)):
                distance = pair[0] if other == c else pair[1]
                loser = if_less(best, distance, distance, best)
                runner_up = if_less(loser, runner_up, loser, runner_up)
                label = if_less(distance, best, splat(np.float64(other)), label)
                best = if_less(distance, best, distance, best)
        checksum = checksum + best
        store(tile, d * DOUBLES, label)
        store(tile, (d + 1) * DOUBLES, best)
        store(tile, (d + 2) * DOUBLES, runner_up)
        for r in range(count):
            labels[np.uintp(start + r)] = np.int32(tile[d, r])
        if len(first):
            for r in range(count):
                first[np.uintp(start + r)] = tile[d + 1, r]
                second[np.uintp(start + r)] = tile[d + 2, r]
    return float(total(checksum))
