"""Where centres start: k-means++ and Forgy."""

import math

import numpy as np

from segmentry.cluster.arrays import Floats, Ints, Reals
from segmentry.cluster.compiling import index, inner_kernel
from segmentry.cluster.momentum import CENTERS
from segmentry.cluster.rng import uniform
from segmentry.cluster.simd import (
    bit_count,
    element,
    fma,
    lane_count,
    least,
    load,
    not_above,
    splat,
    store,
    total,
)
from segmentry.cluster.workspace import (
    AT_ONCE,
    MOST_TRIALS,
    NEAREST,
    RUNNING,
    TRIED,
    WEIGHT,
    Workspace,
    distances,
)


def forgy(weights: Floats, k: int, count: int, random: np.random.Generator) -> Ints:
    """(count, k): sets of different points, drawn in proportion to their weights."""
    return (-weights / random.exponential(size=(count, len(weights)))).argsort()[:, :k]


@inner_kernel
def _accumulate(notes: Reals, end: int, row: int) -> None:
    """Makes `row` the NEAREST of the slots up to `end`, and fills RUNNING for `_draw`.

    That is the running total of weight * NEAREST down each lane, and then across the lanes.
    """
    lanes, slots = lane_count(notes), notes.shape[1]
    running = splat(notes.dtype.type(0))
    for at in range(0, end, lanes):
        nearest = load(notes, row * slots + at)
        running = fma(nearest, load(notes, WEIGHT * slots + at), running)
        store(notes, NEAREST * slots + at, nearest)
        store(notes, RUNNING * slots + at, running)
    across = notes.dtype.type(0)
    for at in range(end, end + lanes):
        across += element(notes, RUNNING * slots + at - lanes)
        notes[RUNNING, np.uintp(at)] = across


@inner_kernel
def _draw(notes: Reals, end: int, share: float) -> int:
    """The slot at `share` of the way through the RUNNING total."""
    lanes, running = lane_count(notes), RUNNING * notes.shape[1]
    target = notes.dtype.type(share * element(notes, running + end + lanes - 1))
    slot = bit_count(not_above(load(notes, running + end), splat(target))) % lanes
    target -= element(notes, running + end + slot - 1) * notes.dtype.type(slot > 0)
    blocks = end // lanes
    while blocks > 1:
        half = blocks >> 1
        slot += half * lanes * (element(notes, running + slot + (half - 1) * lanes) <= target)
        blocks -= half
    return index(slot)


@inner_kernel
def _try(
    space: Workspace, trial: int, trials: int, is_first: bool
) -> tuple[float, float, float, float]:
    """The WCSS with each of AT_ONCE rounded centres. What NEAREST would be goes to TRIED."""
    tiles, notes, slots = space.tiles, space.notes, space.notes.shape[1]
    a = b = c = e = splat(tiles.dtype.type(0))
    for block in range(space.packed[0]):
        at = block * lane_count(tiles)
        before = splat(tiles.dtype.type(np.inf)) if is_first else load(notes, NEAREST * slots + at)
        weights = load(notes, WEIGHT * slots + at)
        first, second, third, fourth = distances(tiles, block, space.rounded, trial, trials)
        first, second = least(before, first), least(before, second)
        third, fourth = least(before, third), least(before, fourth)
        at += (TRIED + trial) * slots
        store(notes, at, first)
        store(notes, at + slots, second)
        store(notes, at + 2 * slots, third)
        store(notes, at + 3 * slots, fourth)
        a, b = fma(first, weights, a), fma(second, weights, b)
        c, e = fma(third, weights, c), fma(fourth, weights, e)
    return total(a), total(b), total(c), total(e)


@inner_kernel
def add_centers(space: Workspace, kept: int, k: int, seed: int, greedy: bool) -> None:
    """Fills the centres from `kept` to k by k-means++ (Arthur and Vassilvitskii 2007).

    Each is drawn in proportion to weight times squared distance from the centres before it, which
    NEAREST must hold for the kept ones. A greedy draw is the best of 2 + ln k, as that paper
    suggests.
    """
    points, notes, tried = space.points, space.notes, space.queue
    end, row = space.packed[0] * lane_count(notes), index(NEAREST)
    for slot in range(0 if kept else end):
        notes[NEAREST, slot] = 1
    most = min(2 + index(math.log(k)), MOST_TRIALS) if greedy else 1
    for c in range(kept, k):
        _accumulate(notes, end, row)
        trials = most if c else 1
        for trial in range(trials):
            tried[trial] = space.origins[_draw(notes, end, uniform(seed, c * MOST_TRIALS + trial))]
            for j in range(space.rounded.shape[1]):
                space.rounded[trial, j] = element(points, tried[trial] * points.shape[1] + j)
        best, lowest = 0, np.inf
        for first in range(0, trials, AT_ONCE):
            costs = _try(space, first, trials, c == 0)
            for trial in range(first, min(first + AT_ONCE, trials)):
                if costs[trial - first] < lowest:
                    best, lowest = trial, costs[trial - first]
        row = TRIED + best
        for j in range(points.shape[1]):
            space.clusters[CENTERS, c, j] = element(points, tried[best] * points.shape[1] + j)
