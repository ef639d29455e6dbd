"""Each row's mean distance to the rest of its cluster, and to the nearest other cluster.

There is no n-by-n matrix. The work is cut into pieces by the data alone, so threads change nothing.
"""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import inner_kernel, kernel
from segmentry.cluster.nearest import fill_tile, new_tile
from segmentry.cluster.simd import DOUBLES, element, fma, load, splat, sqrt, store, total
from segmentry.cluster.threads import blocks, parallel_map

_LEAST_PAIRS = 500_000  # A piece with fewer pairs of rows is not worth a thread.
_MOST_VALUES = 200_000_000  # Pairs * columns in a piece. Ctrl-C is noticed only between pieces.
_AT_ONCE = 32  # Pieces in memory together. Each holds a sum for every row.


def of_one_clustering(rows: Floats, bounds: Ints) -> tuple[Floats, Floats]:
    """For rows grouped as in a `StratifiedSample`.

    Each distance is computed once, when its earlier row's cluster has its turn, and serves both.
    """
    n, d = rows.shape
    own, other = np.zeros(n), np.full(n, np.inf)

    def piece(c: int, pieces: int, turn: int) -> Floats:
        back = np.zeros(n)
        _sum_onward(rows, bounds[c:], turn, pieces, own, other, back, new_tile(d))
        return back

    for c, (start, stop) in enumerate(pairwise(bounds.tolist())):
        pairs, back = (stop - start) * (n - start), np.zeros(n)
        pieces = 1 + max(min(_AT_ONCE - 1, pairs // _LEAST_PAIRS), pairs * d // _MOST_VALUES)
        for span in blocks(pieces, _AT_ONCE):
            back += sum(parallel_map(partial(piece, c, pieces), range(pieces)[span]))
        own[start:stop] = (own[start:stop] + back[start:stop]) / max(1, stop - start - 1)
        np.minimum(other[stop:], back[stop:] / (stop - start), out=other[stop:])
    return own, other


def of_many_clusterings(rows: Floats, labellings: list[Ints]) -> tuple[Floats, Floats]:
    """Both as (labellings, n). Each distance is computed twice, but serves all the labellings."""
    n, d = rows.shape
    counts = [np.bincount(labels) for labels in labellings]
    edges = np.cumsum([0, *map(len, counts)])
    slots, sizes = np.column_stack(labellings) + edges[:-1], np.concatenate(counts)
    own, other = np.empty((2, len(labellings), n))

    def piece(span: slice) -> None:
        scratch = new_tile(len(sizes)), new_tile(d)
        _sum_by_slot(rows, slots, edges, sizes, span.start, span.stop, own, other, *scratch)

    parallel_map(piece, blocks(n, DOUBLES * (1 + 2 * _LEAST_PAIRS // (DOUBLES * n))))
    return own, other


@inner_kernel
def _distances(tile: Floats, rows: Floats, row: int) -> Any:
    d = rows.shape[1]
    squared = splat(0.0)
    for j in range(d):
        step = load(tile, j * DOUBLES) - splat(element(rows, row * d + j))
        squared = fma(step, step, squared)
    return sqrt(squared)


@kernel
def _sum_onward(
    rows: Floats,
    bounds: Ints,
    turn: int,
    pieces: int,
    own: Floats,
    other: Floats,
    back: Floats,
    tile: Floats,
) -> None:
    """Measures from every `pieces`-th tile of the first cluster in `bounds` to later rows (n, d).

    For a tile's rows it sets own (n,) to the sum over the rest of their cluster, and lowers
    other (n,) to the mean over each later cluster. For later rows it adds the sum over the tile
    to back (n,).
    """
    d = rows.shape[1]
    for first in range(bounds[0] + turn * DOUBLES, bounds[1], pieces * DOUBLES):
        count = min(DOUBLES, bounds[1] - first)
        fill_tile(tile, rows, first, count)
        for i in range(DOUBLES):
            tile[d, i] = i < count
        used = load(tile, d * DOUBLES)
        for c in range(len(bounds) - 1):
            sums = splat(0.0)
            for j in range(max(first, bounds[c]), bounds[c + 1]):
                distances = _distances(tile, rows, j) * used
                sums = sums + distances
                if j >= first + count:
                    back[j] += total(distances)
            store(tile, (d + 1) * DOUBLES, sums)
            for i in range(count):
                if c == 0:
                    own[first + i] = tile[d + 1, i]
                else:
                    mean = tile[d + 1, i] / (bounds[c + 1] - bounds[c])
                    other[first + i] = min(other[first + i], mean)


@kernel
def _sum_by_slot(
    rows: Floats,
    slots: Ints,
    edges: Ints,
    sizes: Ints,
    start: int,
    stop: int,
    own: Floats,
    other: Floats,
    sums: Floats,
    tile: Floats,
) -> None:
    """Fills columns `start` to `stop` of own and other.

    Each cluster of each labelling has a slot: labelling m owns edges[m] to edges[m + 1], and
    slots (n, labellings) are the rows' own. `sums` (slots, DOUBLES) is scratch.
    """
    n, labellings = slots.shape
    for first in range(start, stop, DOUBLES):
        count = min(DOUBLES, stop - first)
        fill_tile(tile, rows, first, count)
        for slot in range(len(sizes)):
            store(sums, slot * DOUBLES, splat(0.0))
        for j in range(n):
            distances = _distances(tile, rows, j)
            for m in range(labellings):
                at = element(slots, j * labellings + m) * DOUBLES
                store(sums, at, load(sums, at) + distances)
        for m in range(labellings):
            for i in range(count):
                mine, least = slots[first + i, m], np.inf
                for slot in range(edges[m], edges[m + 1]):
                    if slot != mine and sizes[slot]:
                        least = min(least, sums[slot, i] / sizes[slot])
                own[m, first + i] = sums[mine, i] / max(1, sizes[mine] - 1)
                other[m, first + i] = least
