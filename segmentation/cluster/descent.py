"""Lloyd's algorithm in a `Workspace`.

So few points are measured afresh at each step sooner than bounds on them could be kept up.
"""

from typing import NamedTuple

import numpy as np

from segmentry.cluster import simd
from segmentry.cluster.compiling import index, inner_kernel, subroutine
from segmentry.cluster.momentum import SUMS, move_centers
from segmentry.cluster.simd import (
    SHORT,
    element,
    fma,
    if_less,
    lane_count,
    least,
    load,
    load_short,
    splat,
    splat_short,
    store,
)
from segmentry.cluster.workspace import (
    AT_ONCE,
    LABEL,
    NEAREST,
    OLD_LABEL,
    WEIGHT,
    Workspace,
    distances,
    round_centers,
)

# In single precision no point has under twice this share of the weight, so less is only rounding.
NO_WEIGHT = 2.0**-36


class StepLimits(NamedTuple):
    steps: int
    floor: float = 0.0  # A squared shift below this counts as converged.
    momentum: bool = True
    # A run is given up when it is behind the best by this many times what its last step gained.
    catch_up: float = np.inf


@inner_kernel
def _assign(space: Workspace, k: int, is_first: bool) -> tuple[int, float]:
    """Notes each slot's nearest centre, and returns the number that changed and the WCSS.

    After the first step of a run, those slots are queued.
    """
    tiles, notes, rounded, queue = space.tiles, space.notes, space.rounded, space.queue
    real, slots = tiles.dtype.type, notes.shape[1]
    round_centers(space, k)
    changed, wcss = 0, splat(real(0))
    for block in range(space.packed[0]):
        best, label = splat(real(np.inf)), splat(real(0))
        for c in range(0, k, AT_ONCE):
            first, second, third, fourth = distances(tiles, block, rounded, c, k)
            low, high = least(first, second), least(third, fourth)
            of_low = if_less(second, first, splat(real(1)), splat(real(0)))
            of_high = if_less(fourth, third, splat(real(3)), splat(real(2)))
            winner, near = if_less(high, low, of_high, of_low) + splat(real(c)), least(low, high)
            label, best = if_less(near, best, winner, label), least(best, near)
        at = block * lane_count(tiles)
        old = load(notes, LABEL * slots + at)
        store(notes, OLD_LABEL * slots + at, old)
        store(notes, LABEL * slots + at, label)
        store(notes, NEAREST * slots + at, best)
        wcss = fma(best, load(notes, WEIGHT * slots + at), wcss)
        bits, end = simd.not_above(splat(real(0.5)), simd.absolute(label - old)), changed
        changed += simd.bit_count(bits)
        while (
            not is_first
        ):  # Four at a time, needed or not: a branch on each would be mispredicted.
            for _ in range(4):
                queue[np.uintp(end)] = at + simd.first_bit(bits | 1 << 32)
                bits, end = bits & (bits - 1), end + 1
            if not bits:
                break
    return changed, float(simd.total(wcss))


@inner_kernel
def _update_sums(space: Workspace, k: int, changed: int, afresh: bool) -> None:
    """Moves the queued slots between the clusters' sums, or adds up all slots `afresh`."""
    points, clusters, notes = space.points, space.clusters, space.notes
    _, room, width = clusters.shape
    sums, slots = SUMS * room * width, notes.shape[1]
    if afresh:
        for at in range(sums, sums + k * width, SHORT):
            store(clusters, at, splat_short(0.0))
    quarter = space.packed[0] * lane_count(notes) // 4
    for turn in range(4 * quarter if afresh else changed):
        # Neighbours share a cluster and would wait for each other, so the quarters take turns.
        slot = (turn & 3) * quarter + (turn >> 2) if afresh else element(space.queue, turn)
        weight = splat_short(np.float64(element(notes, WEIGHT * slots + slot)))
        new = sums + index(element(notes, LABEL * slots + slot)) * width
        old = sums + index(element(notes, OLD_LABEL * slots + slot)) * width
        start = element(space.origins, slot) * width
        for j in range(0, width, SHORT):
            term = weight * load_short(points, start + j)
            store(clusters, new + j, load_short(clusters, new + j) + term)
            if not afresh:
                store(clusters, old + j, load_short(clusters, old + j) - term)


@subroutine
def converge(space: Workspace, k: int, limits: StepLimits, rival: float) -> tuple[int, float]:
    """Runs from the first k centres. Returns the steps taken, or 0 if cut short, and the WCSS.

    `rival` is the WCSS to beat. An empty cluster keeps its centre.
    """
    # Double precision is for magnitudes so unlike that taking a term out would spoil a sum.
    is_precise = space.tiles.itemsize == 8
    step, streak, shift, wcss = 0, 0.0, np.inf, np.inf
    at_means = False
    while True:
        before = wcss
        changed, wcss = _assign(space, k, step == 0)
        if (at_means and not changed) or shift < limits.floor:
            return step, wcss
        if step == limits.steps or wcss - rival > limits.catch_up * abs(before - wcss) > 0:
            return 0, wcss
        _update_sums(space, k, changed, is_precise or step == 0)
        shift, streak = move_centers(space.clusters, k, streak, 0.0 if is_precise else NO_WEIGHT)
        step, at_means = step + 1, streak == 0
        streak += limits.momentum
