"""The assignment step: a vectorised loop over the rows that are due, and the box tree before it.

Both label only rows whose nearest centre is certain despite rounding. A near tie is settled in
the float64 arithmetic of `nearest`, so the labels are always the ones that it would give.
"""

import math
from typing import Any

import numpy as np

from segmentry.cluster import simd
from segmentry.cluster.arrays import Floats, Ints, Singles
from segmentry.cluster.compiling import index, inner_kernel, kernel
from segmentry.cluster.nearest import squared_distance
from segmentry.cluster.rows import ORIGIN, Rows, add_rows
from segmentry.cluster.simd import DOUBLES, SINGLES, element, fma, if_less, load, splat, sqrt
from segmentry.cluster.state import DRIFT, QUEUE, LloydState, ThreadScratch
from segmentry.cluster.tree import BoxTree

_EPSILON = 2.0**-23  # Twice the rounding error of float32.
_FAR = 2.0**120
_SMALLEST_BOX = 24  # Testing a box costs as much as assigning about this many rows.


@inner_kernel
def _closest(points: Floats, row: int, centers: Floats, k: int) -> tuple[int, float, float]:
    label, first, second = 0, np.inf, np.inf
    for c in range(k):
        distance = squared_distance(points, row, centers, c)
        second = min(second, max(first, distance))
        if distance < first:
            label, first = c, distance
    return label, first, second


@inner_kernel
def _screen(tile: Singles, centers: Singles, k: int) -> tuple[Any, Any]:
    """A tile's labels by float32 arithmetic, and their margins less the worst rounding error."""
    d = len(tile)
    zero = splat(np.float32(0))
    best = second = splat(np.float32(_FAR))
    label = norm = zero
    for c in range(0, k, 2):  # Two centres at once keep the multipliers busy.
        a = b = zero
        for j in range(d):
            x = load(tile, j * SINGLES)
            step = x - splat(element(centers, c * d + j))
            a = fma(step, step, a)
            step = x - splat(element(centers, (c + 1) * d + j))
            b = fma(step, step, b)
        winner = if_less(b, a, splat(np.float32(c + 1)), splat(np.float32(c)))
        near, far = if_less(b, a, b, a), if_less(a, b, b, a)
        label = if_less(near, best, winner, label)
        loser = if_less(best, near, near, best)
        best = if_less(near, best, near, best)
        loser = if_less(far, loser, far, loser)
        second = if_less(loser, second, loser, second)
    for j in range(d):
        x = load(tile, j * SINGLES)
        norm = fma(x, x, norm)
    # Rounding a row and a centre errs by a share of the row's norm and of their distance, summing
    # errs by a share of the distance, and squares below 2 ** -126 are lost.
    error = fma(sqrt(norm), splat(np.float32(3 * _EPSILON)), splat(np.float32(2.0**-50)))
    shrunk = sqrt(second) * splat(np.float32(1 - (d + 8) * _EPSILON))
    return label, shrunk - sqrt(best) - error


@inner_kernel
def _label_tile(
    tile: Singles, state: LloydState, scratch: ThreadScratch, k: int
) -> tuple[Any, Any]:
    """A tile's labels and when each falls due, as lanes and in `scratch.results`.

    The label of a row that is too close to call is -2.
    """
    label, margin = _screen(tile, scratch.centers, k)
    label = if_less(splat(np.float32(0)), margin, label, splat(np.float32(-2)))
    due = (splat(np.float32(state.clock[DRIFT])) + margin) * splat(np.float32(1 - 2 * _EPSILON))
    simd.store(scratch.results, 0, label)
    simd.store(scratch.results, SINGLES, due)
    return label, due


@inner_kernel
def _move(
    rows: Rows, state: LloydState, scratch: ThreadScratch, k: int, row: int, lane: int
) -> int:
    """Gives a row the label in its lane of `scratch.results`. Returns 1 if that is a change."""
    label, old = index(element(scratch.results, lane)), index(element(state.labels, row))
    if label < 0:
        label = _closest(rows.points, row, state.centers, k)[0]
    if label == old:
        return 0
    if old >= 0:
        add_rows(rows, row, row + 1, -1.0, scratch.sums, old)
    add_rows(rows, row, row + 1, 1.0, scratch.sums, label)
    state.labels[np.uintp(row)] = label
    return 1


@inner_kernel
def _assign_block(
    rows: Rows, state: LloydState, scratch: ThreadScratch, k: int, block: int, real: int
) -> int:
    """Assigns the rows whose bits are set in `real`, and returns how many changed cluster."""
    start, half = block * SINGLES, splat(np.float32(0.5))
    label, due = _label_tile(rows.tiles[block], state, scratch, k)
    simd.store(state.due, start, due)
    old, first = simd.load_whole(state.labels, start), scratch.results[0, 0]
    unlike = simd.not_above(half, simd.absolute(label - splat(first)))
    assigned = simd.not_above(splat(np.float32(0)), old)
    if first >= 0 and not (unlike or assigned) and real >> (SINGLES - 1):
        add_rows(rows, start, start + SINGLES, 1.0, scratch.sums, index(first))
        for r in range(SINGLES):
            state.labels[np.uintp(start + r)] = index(first)
        return SINGLES
    changed, bits = 0, simd.not_above(half, simd.absolute(label - old)) & real
    while bits:
        lane = simd.first_bit(bits)
        changed += _move(rows, state, scratch, k, start + lane, lane)
        bits &= bits - 1
    return changed


@inner_kernel
def _assign_queue(rows: Rows, state: LloydState, scratch: ThreadScratch, k: int, count: int) -> int:
    """Assigns the first `count` queued rows, and returns how many changed cluster."""
    changed = 0
    for r in range(count, count + SINGLES):
        scratch.offsets[r] = 0
    for start in range(0, count, SINGLES):
        for j in range(rows.points.shape[1]):
            origin = splat(element(rows.frame, ORIGIN * rows.frame.shape[1] + j))
            for r in range(0, SINGLES, DOUBLES):
                values = simd.gather(rows.points, j, scratch.offsets, start + r)
                simd.store(scratch.tile, j * SINGLES + r, (values - origin) * splat(rows.scale))
        _label_tile(scratch.tile, state, scratch, k)
        for r in range(min(SINGLES, count - start)):
            row = element(scratch.queue, start + r)
            state.due[np.uintp(row)] = element(scratch.results, SINGLES + r)
            changed += _move(rows, state, scratch, k, row, r)
    return changed


@kernel
def assign(
    rows: Rows, state: LloydState, scratch: ThreadScratch, k: int, first: int, last: int
) -> tuple[int, int]:
    """Gives each row of blocks `first` to `last` its nearest of k centres, and keeps the sums.

    A block with many rows due is checked whole, from its tile. The due rows of the others are
    queued and gathered. Returns how many rows changed cluster, and how many were checked.
    """
    n, d = rows.points.shape
    for j in range(d):
        for c in range(k):
            scratch.centers[c, j] = (state.centers[c, j] - rows.frame[ORIGIN, j]) * rows.scale
        scratch.centers[k, j] = np.inf
    drift = np.float32(state.clock[DRIFT] * (1 + _EPSILON))
    checking, gathering = k * (d + 5) / 16 + 2, 4 * d + 16  # Rough cycles a row.
    many = index(SINGLES * checking / (checking + gathering))
    changed = checked = count = 0
    for block in range(first, last):
        if not element(state.block_due, block) > drift:
            start = block * SINGLES
            simd.prefetch(state.due, start + 8 * SINGLES)
            simd.prefetch(state.due, start + 8 * SINGLES + DOUBLES)
            real = (1 << min(n - start, SINGLES)) - 1
            due = load(state.due, start)
            bits = simd.not_above(due, splat(drift)) & real
            if bits == 0:
                state.block_due[np.uintp(block)] = simd.lowest(due)
            elif simd.bit_count(bits) >= many:
                changed += _assign_block(rows, state, scratch, k, block, real)
                checked, bits = checked + SINGLES, 0
            while bits:
                row = start + simd.first_bit(bits)
                scratch.queue[np.uintp(count)], scratch.offsets[np.uintp(count)] = row, row * d
                simd.prefetch(rows.points, row * d)
                simd.prefetch(rows.points, row * d + d - 1)
                simd.prefetch(state.labels, row)
                count += 1
                bits &= bits - 1
        if count >= QUEUE or block == last - 1:
            changed += _assign_queue(rows, state, scratch, k, count)
            checked, count = checked + count, 0
    return changed, checked


@kernel
def assign_boxes(tree: BoxTree, state: LloydState, scale: float, stack: Ints) -> None:
    """Before the first assignment, gives away whole boxes that lie well inside one cluster.

    This is the filtering of Kanungo and others (2002, doi:10.1109/TPAMI.2002.1017616), with balls
    for boxes. The rows of the remaining boxes stay due. `stack` (boxes,) is scratch.
    """
    stack[0], depth = 0, 1
    while depth:
        depth -= 1
        box = stack[depth]
        start, stop = tree.start[box], tree.stop[box]
        if stop - start < _SMALLEST_BOX:
            continue
        label, first, second = _closest(tree.mean, box, state.centers, len(state.centers))
        spare = math.sqrt(second) * (1 - _EPSILON) - math.sqrt(first) - 2 * tree.radius[box]
        # A box with little to spare would soon fall due whole, so its children are tried instead.
        if spare > (tree.radius[box] if tree.child[box] else 0):
            due = np.float32(min(spare * scale * (1 - _EPSILON), _FAR))
            for i in range(start, stop):
                state.labels[np.uintp(i)], state.due[np.uintp(i)] = label, due
            for j in range(tree.sums.shape[1]):
                state.sums[label, j] += tree.sums[box, j]
        elif tree.child[box]:
            stack[depth], stack[depth + 1] = tree.child[box] + 1, tree.child[box]
            depth += 2
