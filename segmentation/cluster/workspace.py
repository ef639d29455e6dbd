"""A few thousand weighted points, laid out so that one instruction measures many of them."""

from typing import Any, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints, Reals
from segmentry.cluster.compiling import inner_kernel
from segmentry.cluster.momentum import CENTERS
from segmentry.cluster.simd import aligned, element, fma, lane_count, lanes_of, load, splat

AT_ONCE = 4  # Centres whose distances are summed together, which keeps the multipliers busy.
MOST_TRIALS = 2 * AT_ONCE  # Points that k-means++ tries for one centre.
# The rows of `Workspace.notes`. NEAREST and SECOND are squared distances to centres, and the rows
# from TRIED on are scratch.
WEIGHT, LABEL, OLD_LABEL, NEAREST, SECOND, RUNNING, TRIED = range(7)


class Workspace(NamedTuple):
    """For one thread at a time. Only points with weight are packed, and slots are their places."""

    points: Floats  # (n, width), padded as `momentum` describes.
    clusters: Floats  # (3, room, width), as in `momentum`.
    tiles: Reals  # (blocks, d, lanes): the packed points, each block of them transposed.
    notes: Reals  # (TRIED + MOST_TRIALS, slots)
    rounded: Reals  # (room + AT_ONCE, d): centres, in the precision of the tiles.
    origins: Ints  # (slots,): the point in each slot.
    queue: Ints  # (slots,): scratch.
    packed: Ints  # (1,): the blocks in use.


def new_workspace(points: Floats, d: int, room: int, precision: type) -> Workspace:
    """For up to `room` centres. `pack` must follow."""
    lanes = lanes_of(precision)
    # With a spare block for scratch, and an odd count so that rows fall on different cache sets.
    blocks = (len(points) // lanes + 2) | 1
    reals = aligned((d + TRIED + MOST_TRIALS, blocks * lanes), precision)
    whole = np.zeros((3, blocks * lanes), np.intp)
    return Workspace(
        points,
        np.zeros((3, room, points.shape[1])),
        reals[:d].reshape(blocks, d, lanes),
        reals[d:],
        np.zeros((room + AT_ONCE, d), precision),
        whole[0],
        whole[1],
        whole[2, :1],
    )


@inner_kernel
def pack(space: Workspace, weights: Floats, row: int) -> None:
    """Takes in the points with `weights[row]`. Weightless copies of one fill the last block."""
    points, tiles, notes, origins = space.points, space.tiles, space.notes, space.origins
    d, lanes, count = tiles.shape[1], lane_count(tiles), 0
    for i in range(len(points)):
        weight = element(weights, row * len(points) + i)
        origins[np.uintp(count)], notes[WEIGHT, np.uintp(count)] = i, weight
        count += weight > 0
    space.packed[0] = (count + lanes - 1) // lanes
    for slot in range(count, space.packed[0] * lanes):
        origins[np.uintp(slot)], notes[WEIGHT, np.uintp(slot)] = origins[0], 0
    for block in range(space.packed[0]):
        for lane in range(lanes):
            start = element(origins, block * lanes + lane) * points.shape[1]
            for j in range(d):
                tiles[block, j, lane] = element(points, start + j)


@inner_kernel
def round_centers(space: Workspace, k: int) -> None:
    """Fills `rounded` with k centres, and then one that no point is near."""
    for c in range(k + 1):
        for j in range(space.rounded.shape[1]):
            space.rounded[c, j] = space.clusters[CENTERS, c, j] if c < k else np.inf


@inner_kernel
def distances(
    tiles: Reals, block: int, rounded: Reals, first: int, k: int
) -> tuple[Any, Any, Any, Any]:
    """The squared distances of a block's points to AT_ONCE of k centres from `first`, as lanes."""
    d, has_third = rounded.shape[1], first + 2 < k
    a = b = splat(tiles.dtype.type(0))
    c = e = a if has_third else splat(tiles.dtype.type(np.inf))
    for j in range(d):
        x, at = load(tiles, (block * d + j) * lane_count(tiles)), first * d + j
        step = x - splat(element(rounded, at))
        a = fma(step, step, a)
        step = x - splat(element(rounded, at + d))
        b = fma(step, step, b)
        if has_third:
            step = x - splat(element(rounded, at + 2 * d))
            c = fma(step, step, c)
            step = x - splat(element(rounded, at + 3 * d))
            e = fma(step, step, e)
    return a, b, c, e
