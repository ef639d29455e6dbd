"""What Lloyd's algorithm keeps between iterations.

A row's *margin* is its distance to the second nearest centre less that to the nearest. A step of
the centres can take from it at most the two longest moves, and `drift` adds those up. So a row
cannot change cluster before it is *due*: when the drift has grown by its margin. This is
Hamerly's pair of bounds (2010, doi:10.1137/1.9781611972801.12), folded into one number that needs
no update while the row is skipped.
"""

from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints, Singles
from segmentry.cluster.momentum import new_clusters
from segmentry.cluster.rows import Rows, sums_width
from segmentry.cluster.simd import SINGLES

QUEUE = 16 * SINGLES
# The fields of `LloydState.clock`.
DRIFT, STREAK = range(2)


class LloydState(NamedTuple):
    centers: Floats  # (k, d)
    clusters: Floats  # As in `momentum`.
    labels: Ints  # (n,): -1 before the first assignment.
    due: Singles  # (blocks * SINGLES,), in scaled units.
    block_due: Singles  # (blocks,): no row of the block is due earlier.
    sums: Floats  # (k, sums_width)
    clock: Floats  # The drift, and the steps since momentum last started.


class ThreadScratch(NamedTuple):
    """What one thread writes to while it assigns rows."""

    sums: Floats  # Where it adds the changes to `LloydState.sums`.
    queue: Ints  # Rows that are due.
    offsets: Ints  # Where each of those starts in the points.
    tile: Singles  # (d, SINGLES): queued rows, in the form of `Rows.tiles`.
    results: Singles  # (2, SINGLES): a tile's labels and margins.
    centers: Singles  # (k + 1, d), shifted and scaled like the tile.


def new_state(rows: Rows, start: Floats) -> LloydState:
    """At the centres `start`, with every row due."""
    n, (k, d) = len(rows.points), start.shape
    blocks = -(-n // SINGLES)
    return LloydState(
        start.copy(),
        new_clusters(start),
        np.full(blocks * SINGLES, -1, np.int32)[:n],  # The last block is loaded whole.
        np.full(blocks * SINGLES, -1, np.float32),
        np.full(blocks, -1, np.float32),
        np.zeros((k, sums_width(d))),
        np.zeros(2),
    )


def new_scratch(state: LloydState, sums: Floats) -> ThreadScratch:
    k, d = state.centers.shape
    return ThreadScratch(
        sums,
        np.empty(QUEUE + SINGLES, np.intp),
        np.empty(QUEUE + 2 * SINGLES, np.intp),
        np.empty((d, SINGLES), np.float32),
        np.empty((2, SINGLES), np.float32),
        np.empty((k + 1, d), np.float32),
    )
