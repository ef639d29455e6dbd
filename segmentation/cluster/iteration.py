"""The update step of Lloyd's algorithm, and the loop that alternates it with assignment."""

import math
from typing import NamedTuple

import numpy as np

from segmentry.cluster.assignment import assign
from segmentry.cluster.compiling import index, inner_kernel, kernel, subroutine
from segmentry.cluster.nearest import squared_distance
from segmentry.cluster.rows import Rows, add_rows, compare_rows, sum_at
from segmentry.cluster.simd import SINGLES
from segmentry.cluster.state import DRIFT, STREAK, LloydState, ThreadScratch, begin


class StepLimits(NamedTuple):
    steps: int
    floor: float  # A squared shift below this counts as converged.
    momentum: bool


@inner_kernel
def _refill(rows: Rows, state: LloydState, empty: int) -> None:
    """Moves the row farthest from its centre to an empty cluster, leaving no other one empty."""
    chosen, farthest = index(-1), 0.0
    for i in range(len(state.labels)):
        label = index(state.labels[i])
        if rows.weights[i] > 0 and state.sums[label, -1] > 1:
            distance = squared_distance(rows.points, i, state.centers, label)
            tied = distance == farthest and chosen >= 0
            if distance > farthest or (tied and compare_rows(rows.points, i, chosen) < 0):
                chosen, farthest = i, distance
    if chosen >= 0:
        add_rows(rows, chosen, chosen + 1, -1.0, state.sums, index(state.labels[chosen]))
        add_rows(rows, chosen, chosen + 1, 1.0, state.sums, empty)
        state.labels[chosen] = empty
        state.due[chosen] = state.block_due[chosen // SINGLES] = -1


@kernel
def advance(rows: Rows, state: LloydState, k: int, momentum: bool) -> tuple[float, bool]:
    """Moves k centres. Returns the squared shift, and whether they are now their clusters' means.

    With momentum they overshoot in the direction of the last step, and start afresh whenever that
    points uphill (O'Donoghue and Candès 2015, doi:10.1007/s10208-013-9150-3). On a continuum this
    takes several times fewer iterations.
    """
    d = rows.points.shape[1]
    sums = state.sums
    for c in range(k):
        if sums[c, -1] == 0:
            _refill(rows, state, c)
            state.clock[STREAK] = 0
    if rows.ill_scaled:
        for c in range(len(sums)):
            for j in range(sums.shape[1]):
                sums[c, j] = 0
        for i in range(len(state.labels)):
            add_rows(rows, i, i + 1, 1.0, sums, index(state.labels[i]))
    downhill = 0.0
    if momentum and state.clock[STREAK] > 0:
        for c in range(k):
            weight = sum_at(sums, c, d)
            for j in range(d):
                mean = sum_at(sums, c, j) / weight
                downhill += weight * (mean - state.centers[c, j]) * (mean - state.means[c, j])
    streak = state.clock[STREAK] if downhill > 0 else 0.0
    push = streak / (streak + 3)
    shift = longest = second = 0.0
    for c in range(k):
        weight, move = sum_at(sums, c, d), 0.0
        for j in range(d if weight > 0 else 0):
            center = mean = sum_at(sums, c, j) / weight
            if push > 0:
                center += push * (mean - state.means[c, j])
            move += (center - state.centers[c, j]) ** 2
            state.centers[c, j], state.means[c, j] = center, mean
        shift += move
        longest, second = max(longest, move), max(second, min(longest, move))
    state.clock[DRIFT] += (math.sqrt(longest) + math.sqrt(second)) * rows.scale
    state.clock[STREAK] = streak + 1
    return shift, push == 0


@subroutine
def converge(
    rows: Rows, state: LloydState, scratch: ThreadScratch, k: int, limits: StepLimits
) -> int:
    """Runs Lloyd from the first k of `state.centers`. Returns the steps taken; 0 if cut short."""
    begin(state)
    for step in range(limits.steps + 1):
        shift, at_means = advance(rows, state, k, limits.momentum) if step else (np.inf, False)
        changed = assign(rows, state, scratch, k, index(0), len(state.block_due))[0]
        if (at_means and not changed) or shift < limits.floor:
            return step
    return 0
