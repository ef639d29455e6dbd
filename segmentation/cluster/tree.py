"""A tree of boxes over rows sorted by a key, each box with its sums, scatter and radius."""

import math
from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import kernel
from segmentry.cluster.nearest import squared_distance
from segmentry.cluster.rows import Rows, add_rows, sum_at, sums_width
from segmentry.cluster.threads import blocks, parallel_map

_LEAVES = 16_384


class BoxTree(NamedTuple):
    """Box 0 is the root, and each box comes before its children."""

    start: Ints  # (boxes,): a box holds rows[start:stop].
    stop: Ints
    child: Ints  # The first of its two children, or 0 in a leaf.
    sums: Floats  # (boxes, sums_width)
    mean: Floats  # (boxes, d)
    radius: Floats  # No row is farther from the mean.
    scatter: Floats  # The weighted sum of squares about the mean.


def build_tree(rows: Rows, keys: Ints, by_key: bool) -> BoxTree:
    """Its leaves are a few rows each, or with `by_key` all the rows that share a key."""
    n, d = rows.points.shape
    start, stop, child = np.empty((3, min(2 * n, 16 * _LEAVES)), np.intp)
    leaf = 0 if by_key else n // _LEAVES + 1
    while not (boxes := _split(keys, leaf, start, stop, child)):
        leaf *= 2
    sums, mean = np.zeros((boxes, sums_width(d))), np.empty((boxes, d))
    tree = BoxTree(start[:boxes], stop[:boxes], child[:boxes], sums, mean, *np.zeros((2, boxes)))
    parallel_map(
        lambda span: _measure(rows, tree, span.start, span.stop, True),
        blocks(boxes, boxes // 8 + 1 if n > 8192 else boxes),
    )
    _measure(rows, tree, 0, boxes, False)
    return tree


def weights_of(tree: BoxTree, boxes: Ints) -> Floats:
    d = tree.mean.shape[1]
    return np.asarray(tree.sums[boxes, d] + tree.sums[boxes, tree.sums.shape[1] // 2 + d])


def cut(rows: Rows, tree: BoxTree, size: int) -> tuple[Floats, Floats, float]:
    """The means, weights and total scatter of about `size` cells that cover all rows.

    The boxes with the most scatter are the ones opened, so sparse tails and small distant groups
    get cells of their own.
    """
    rank = max(len(tree.scatter) - size, 0)
    opened = np.flatnonzero(tree.scatter > np.partition(tree.scatter, rank)[rank])
    children = tree.child[opened]
    cells = np.concatenate([children[children > 0], children[children > 0] + 1, [0]])
    cells = np.setdiff1d(cells, opened, assume_unique=True)
    leaves = opened[children == 0]
    counts = tree.stop[leaves] - tree.start[leaves]
    loose = np.repeat(tree.stop[leaves] - counts.cumsum(), counts) + np.arange(counts.sum())
    along = np.argsort(np.concatenate([tree.start[cells], loose]))
    return (
        np.concatenate([tree.mean[cells], rows.points[loose]])[along],
        np.concatenate([weights_of(tree, cells), rows.weights[loose]])[along],
        float(tree.scatter[cells].sum()),
    )


@kernel
def _split(keys: Ints, leaf: int, start: Ints, stop: Ints, child: Ints) -> int:
    """Halves each box of over `leaf` rows at its keys' highest differing bit.

    With `leaf` 0, halves them while their keys differ. Returns the number of boxes, or 0
    if they do not fit.
    """
    start[0], stop[0] = 0, len(keys)
    # Depth first, so that leaves follow their rows in memory. `child` links the boxes that wait.
    box, boxes, child[0] = 0, 1, -1
    while box >= 0:
        low, high = start[box], stop[box] - 1
        waiting, child[box] = child[box], 0
        if high - low >= leaf if leaf else keys[low] != keys[high]:
            if boxes + 2 > len(child):
                return 0
            if keys[low] == keys[high]:
                high = (low + high + 1) // 2
            else:
                first, last = keys[low], keys[high]
                while high - low > 1:
                    middle = (low + high) // 2
                    if keys[middle] ^ first < keys[middle] ^ last:
                        low = middle
                    else:
                        high = middle
            child[box] = boxes
            start[boxes], stop[boxes] = start[box], high
            start[boxes + 1], stop[boxes + 1] = high, stop[box]
            child[boxes], child[boxes + 1], waiting = boxes + 1, waiting, boxes
            boxes += 2
        box = waiting
    return boxes


@kernel
def _measure(rows: Rows, tree: BoxTree, first: int, last: int, leaves: bool) -> None:
    """Fills the leaves among these boxes from their rows, or the others from their children."""
    d = rows.points.shape[1]
    for box in range(last - 1, first - 1, -1):
        start, stop, child = tree.start[box], tree.stop[box], tree.child[box]
        if leaves != (child == 0):
            continue
        if child:
            for j in range(tree.sums.shape[1]):
                tree.sums[box, j] = tree.sums[child, j] + tree.sums[child + 1, j]
        else:
            add_rows(rows, start, stop, 1.0, tree.sums, box)
        weight = sum_at(tree.sums, box, d)
        for j in range(d):
            averaged = weight > 0 and stop - start > 1
            mean = sum_at(tree.sums, box, j) / weight if averaged else rows.points[start, j]
            tree.mean[box, j] = mean
        scatter = radius = 0.0
        if child:
            for part in range(child, child + 2):
                offset = squared_distance(tree.mean, part, tree.mean, box)
                scatter += tree.scatter[part] + sum_at(tree.sums, part, d) * offset
                radius = max(radius, tree.radius[part] + math.sqrt(offset))
        else:
            for i in range(start, stop):
                offset = squared_distance(rows.points, i, tree.mean, box)
                scatter += rows.weights[i] * offset
                radius = max(radius, offset)
            radius = math.sqrt(radius)
        tree.scatter[box], tree.radius[box] = scatter, radius
