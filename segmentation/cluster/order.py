"""Puts the distinct rows of a matrix in an order that depends on their values alone.

Up to four columns it is the Morton curve, which keeps neighbours together for the box tree. Above
that it is by stratum and then by hash, so that evenly spaced rows are a stratified sample.
"""

from typing import Any, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import index, kernel
from segmentry.cluster.rng import scramble
from segmentry.cluster.rows import bounds, compare_rows
from segmentry.cluster.sampling import STRATUM_BITS, strata
from segmentry.cluster.simd import element, prefetch
from segmentry.cluster.threads import blocks, parallel_map

FEW_COLUMNS = 4
_BLOCK = 1 << 15
_AHEAD = 24  # Rows to prefetch, when they are taken from all over a matrix.
_HASH_BITS = 63 - STRATUM_BITS
_SHORT_RUN = 48
_SPREAD_BITS = 11
# Row d moves the bits of a number d places apart, which interleaves d coordinates.
_SPREAD: Any = sum(
    ((np.arange(1 << _SPREAD_BITS) >> bit) & 1) << (bit * np.arange(FEW_COLUMNS + 1)[:, None])
    for bit in range(_SPREAD_BITS)
)


class OrderedRows(NamedTuple):
    points: Floats  # (m, d): the distinct rows.
    weights: Floats  # (m,): the weight of each one's copies.
    keys: Ints  # (m,): rising places on the curve, which close points may share, or strata.
    inverse: Ints  # (n,): X is points[inverse].


def order_rows(X: Floats, weights: Floats | None) -> OrderedRows:
    if weights is None:
        points, entries = _sort(X, 0)
        weights = np.empty(0)
    else:  # The weights of a row's copies are then added in rising order.
        bounds(X)  # So that an error names a row by its own number.
        by_weight = np.argsort(weights, kind="stable")
        points, entries = _sort(X[by_weight], 0)
        _renumber(entries, by_weight, index_mask(len(X)))
    merged, inverse = np.empty(len(X)), np.empty(len(X), np.int32)
    count = _merge_copies(points, entries, index_mask(len(X)), weights, merged, inverse)
    keys = entries[:count] if X.shape[1] <= FEW_COLUMNS else entries[:count] >> _HASH_BITS
    return OrderedRows(points[:count], merged[:count], keys, inverse)


def hash_rows(X: Floats, salt: int = 0) -> Ints:
    words, hashes = X.view(np.int64), np.empty(len(X), np.int64)
    parallel_map(lambda rows: _fill_hashes(words[rows], salt, hashes[rows]), blocks(len(X), _BLOCK))
    return hashes


def index_mask(rows: int) -> int:
    return (1 << rows.bit_length()) - 1


def _renumber(entries: Ints, numbers: Ints, mask: int) -> None:
    entries[:] = (entries & ~mask) | numbers[entries & mask]


def _sort(X: Floats, depth: int) -> tuple[Floats, Ints]:
    """The sorted rows, and for each an entry with its key above its row number.

    Sorting such entries is several times faster than `argsort`.
    """
    n, d = X.shape
    mask, points = index_mask(n), np.empty_like(X)
    spans = blocks(n, _BLOCK)
    low, high = bounds(X)
    if d <= FEW_COLUMNS:
        entries: Ints = np.empty(n, np.int64)
        grid = (
            low,
            max(float((high - low).max()), 5e-324),
            min((63 - n.bit_length()) // d, 2 * _SPREAD_BITS),
        )
        parallel_map(lambda rows: _fill_morton(X[rows], *grid, _SPREAD[d], entries[rows]), spans)
    else:
        entries = hash_rows(X, depth)
        entries |= strata(X, entries).astype(np.int64) << _HASH_BITS

    def number(rows: slice) -> None:
        entries[rows] &= ~mask
        entries[rows] |= np.arange(rows.start, rows.stop)

    parallel_map(number, spans)
    entries.sort()
    parallel_map(lambda rows: _gather(X, entries[rows], mask, points[rows]), spans)
    runs = np.empty((n // _SHORT_RUN + 1, 2), np.intp)
    # Rows crowd into one key beside a far outlier. They get a curve of their own.
    for start, stop in runs[: _break_ties(points, entries, mask, runs)]:
        points[start:stop], inner = _sort(points[start:stop], depth + 1)
        entries[start:stop] = entries[start:stop][inner & index_mask(int(stop - start))]
    return points, entries


@kernel
def _fill_morton(X: Floats, low: Floats, width: float, bits: int, spread: Ints, keys: Ints) -> None:
    n, d = X.shape
    cells = (1 << bits) * (1 - 2.0**-40)
    for i in range(n):
        key = 0
        for j in range(d):
            cell = np.int64((X[i, j] - low[j]) / width * cells)
            upper = element(spread, cell >> _SPREAD_BITS) << (_SPREAD_BITS * d)
            key |= (upper | element(spread, cell & ((1 << _SPREAD_BITS) - 1))) << j
        keys[i] = key << (63 - bits * d)


@kernel
def _fill_hashes(words: Ints, salt: int, keys: Ints) -> None:
    for i in range(len(words)):
        key = 0
        for j in range(words.shape[1]):
            word = words[i, j] if words[i, j] << 1 else 0  # -0.0 is 0.0.
            key += scramble(word + (salt * words.shape[1] + j) * 0x2545F4914F6CDD1D)
        keys[i] = key & ((1 << _HASH_BITS) - 1)


@kernel
def _gather(X: Floats, entries: Ints, mask: int, points: Floats) -> None:
    d = X.shape[1]
    for i in range(len(entries)):
        ahead = entries[min(i + _AHEAD, len(entries) - 1)] & mask
        prefetch(X, ahead * d)
        prefetch(X, ahead * d + d - 1)
        for j in range(d):
            points[i, j] = element(X, (entries[i] & mask) * d + j) + 0.0  # -0.0 becomes 0.0.


@kernel
def _break_ties(points: Floats, entries: Ints, mask: int, runs: Ints) -> int:
    """Sorts short runs of one key by value. Lists the long, mixed ones and returns their number."""
    found = start = index(0)
    while start < len(points):
        stop, mixed = start + 1, False
        while stop < len(points) and entries[stop] | mask == entries[start] | mask:
            mixed |= compare_rows(points, start, stop) != 0
            stop += 1
        if mixed and stop - start > _SHORT_RUN:
            runs[found, 0], runs[found, 1] = start, stop
            found += 1
        elif mixed:
            for unsorted in range(start + 1, stop):
                i = unsorted
                while i > start and compare_rows(points, i - 1, i) > 0:
                    entries[i - 1], entries[i] = entries[i], entries[i - 1]
                    for j in range(points.shape[1]):
                        points[i - 1, j], points[i, j] = points[i, j], points[i - 1, j]
                    i -= 1
        start = stop
    return found


@kernel
def _merge_copies(
    points: Floats, entries: Ints, mask: int, weights: Floats, merged: Floats, inverse: Ints
) -> int:
    """Moves the distinct points and their keys to the front, and returns their number."""
    last = index(-1)
    for i in range(len(points)):
        prefetch(inverse, entries[min(i + _AHEAD, len(entries) - 1)] & mask)
        row, key = entries[i] & mask, entries[i] & ~mask
        if i == 0 or key != entries[last] or compare_rows(points, last, i) != 0:
            last += 1
            entries[last], merged[last] = key, 0.0
            if last < i:
                for j in range(points.shape[1]):
                    points[last, j] = points[i, j]
        merged[last] += weights[row] if len(weights) else 1.0
        inverse[row] = last
    return last + 1
