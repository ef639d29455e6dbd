"""The assignment step: a vectorised loop over the rows that are due, and the box tree before it.

Both decide only what is beyond doubt. A near tie goes to the exact arithmetic of `nearest`, so
the labels are always the ones that it would give.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import index, inner_kernel, lean_kernel
from segmentry.cluster.lanes import (
    SINGLES,
    element,
    fma,
    if_less,
    load,
    lowest,
    not_above,
    splat,
    sqrt,
    store,
)
from segmentry.cluster.nearest import squared_distance
from segmentry.cluster.rows import ORIGIN, Rows, add_row
from segmentry.cluster.state import DRIFT, QUEUE, Scratch, State
from segmentry.cluster.tree import Tree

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
def _screen(scratch: Scratch, k: int, d: int) -> None:
    """Finds the tile's labels in float32, and margins that are too small by its worst error."""
    tile, centers = scratch.tile, scratch.centers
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
    store(tile, d * SINGLES, label)
    store(tile, (d + 1) * SINGLES, shrunk - sqrt(best) - error)


@inner_kernel
def _assign_queue(rows: Rows, state: State, scratch: Scratch, k: int, count: int) -> int:
    """Assigns the first `count` queued rows, and returns how many changed cluster."""
    d = rows.points.shape[1]
    queue, tile, due = scratch.queue, scratch.tile, state.due
    drift = state.clock[DRIFT]
    changed = 0
    for r in range(count, count + SINGLES):
        queue[r] = queue[0]
    for start in range(0, count, SINGLES):
        for j in range(d):
            origin = rows.frame[ORIGIN, j]
            for r in range(SINGLES):
                value = element(rows.points, element(queue, start + r) * d + j)
                tile[j, r] = (value - origin) * rows.scale
        _screen(scratch, k, d)
        for r in range(min(SINGLES, count - start)):
            i = element(queue, start + r)
            at = np.uintp(i)
            label, margin = index(element(tile, d * SINGLES + r)), tile[np.uintp(d + 1), r]
            if margin > 0:
                due[at] = (drift + margin) * (1 - _EPSILON)
            else:
                label = _closest(rows.points, i, state.centers, k)[0]
            if label != state.labels[at]:
                if state.labels[at] >= 0:
                    add_row(rows, i, -1.0, scratch.sums, index(state.labels[at]))
                add_row(rows, i, 1.0, scratch.sums, label)
                state.labels[at] = label
                changed += 1
    return changed


@lean_kernel
def assign(
    rows: Rows, state: State, scratch: Scratch, k: int, first: int, last: int
) -> tuple[int, int]:
    """Gives each row of blocks `first` to `last` its nearest of k centres, and keeps the sums.

    Returns how many rows changed cluster, and how many were due.
    """
    for j in range(rows.points.shape[1]):
        for c in range(k):
            scratch.centers[c, j] = (state.centers[c, j] - rows.frame[ORIGIN, j]) * rows.scale
        scratch.centers[k, j] = np.inf
    drift = np.float32(state.clock[DRIFT] * (1 + _EPSILON))
    changed = checked = 0
    block = first
    while block < last:
        count = 0
        while block < last and count < QUEUE:
            if not element(state.block_due, block) > drift:
                due = load(state.due, block * SINGLES)
                bits = not_above(due, splat(drift))
                if bits == 0:
                    state.block_due[block] = lowest(due)
                if block == len(state.block_due) - 1:  # An endless drift makes padding due.
                    bits &= (1 << (len(state.labels) - block * SINGLES)) - 1
                while bits:
                    scratch.queue[np.uintp(count)] = block * SINGLES + trailing_zeros(bits)
                    count += 1
                    bits &= bits - 1
            block += 1
        changed += _assign_queue(rows, state, scratch, k, count)
        checked += count
    return changed, checked


@lean_kernel
def assign_boxes(tree: Tree, state: State, scale: float, stack: Ints) -> None:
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
