"""The update step of Lloyd's algorithm on all rows."""

import math

from segmentry.cluster.compiling import index, inner_kernel, kernel
from segmentry.cluster.momentum import CENTERS, SUMS, move_centers
from segmentry.cluster.nearest import squared_distance
from segmentry.cluster.rows import Rows, add_rows, compare_rows, sum_at
from segmentry.cluster.simd import SINGLES
from segmentry.cluster.state import DRIFT, STREAK, LloydState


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
    """Moves k centres. Returns the squared shift, and whether they are now the means."""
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
    clusters = state.clusters
    for c in range(k):
        for j in range(clusters.shape[2]):
            clusters[SUMS, c, j] = sum_at(sums, c, j)
    shift, streak = move_centers(clusters, k, state.clock[STREAK] * momentum, 0.0)
    longest = second = 0.0
    for c in range(k):
        move = 0.0
        for j in range(d):
            move += (clusters[CENTERS, c, j] - state.centers[c, j]) ** 2
            state.centers[c, j] = clusters[CENTERS, c, j]
        longest, second = max(longest, move), max(second, min(longest, move))
    state.clock[DRIFT] += (math.sqrt(longest) + math.sqrt(second)) * rows.scale
    state.clock[STREAK] = streak + 1
    return shift, streak == 0
