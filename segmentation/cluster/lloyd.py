"""One run of Lloyd's algorithm on all cores, under the five stopping rules."""

import math

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.assignment import assign, assign_boxes
from segmentry.cluster.fit import Fit, Stopping, StopReason, Trace
from segmentry.cluster.iteration import advance
from segmentry.cluster.nearest import wcss_of
from segmentry.cluster.rows import Rows
from segmentry.cluster.state import new_scratch, new_state
from segmentry.cluster.threads import blocks, parallel_map, thread_count
from segmentry.cluster.tree import BoxTree

# Handing work to another thread pays from about this many rows * columns * centres.
_WORTH_SHARING = 1_000_000


class _LloydRun:
    def __init__(self, rows: Rows, start: Floats, tree: BoxTree | None) -> None:
        self.rows, self.k = rows, len(start)
        self.state = state = new_state(rows, start)
        if tree:
            assign_boxes(tree, state, rows.scale, np.empty_like(tree.child))
        self.scratch = new_scratch(state, state.sums)
        self.due = len(rows.points)

    def assign(self) -> int:
        """Returns how many rows changed cluster."""
        rows, state, k = self.rows, self.state, self.k
        count = len(state.block_due)
        if thread_count() == 1 or self.due * (rows.points.shape[1] + 4) * (k + 8) < _WORTH_SHARING:
            changed, self.due = assign(rows, state, self.scratch, k, 0, count)
            return changed

        def part(span: slice) -> tuple[int, int, Floats]:
            scratch = new_scratch(state, np.zeros_like(state.sums))
            return *assign(rows, state, scratch, k, span.start, span.stop), scratch.sums

        parts = parallel_map(part, blocks(count, -(-count // (2 * thread_count()))))
        changes, dues, sums = zip(*parts, strict=True)
        state.sums[:] += sum(sums)
        self.due = sum(dues)
        return int(sum(changes))

    def wcss(self) -> float:
        return wcss_of(self.rows.points, self.rows.weights, self.state.centers, self.state.labels)


def lloyd(
    rows: Rows,
    start: Floats,
    stopping: Stopping,
    tree: BoxTree | None = None,
    *,
    momentum: bool = False,
    record: bool = False,
    rival: float = math.inf,
    catch_up: float = 0.0,
) -> Fit:
    """Iterates from the centres `start`. However it ends, each row is at its nearest centre.

    `rival` is the WCSS to beat. The run is given up when it is behind by more than `catch_up`
    times what the second half of its iterations gained.
    """
    run = _LloydRun(rows, start, tree)
    watches_wcss = record or stopping.wcss_tol > 0
    least_shift = stopping.tol and stopping.tol * _mean_variance(rows)
    run.assign()
    steps = [(start, run.wcss())] if watches_wcss else []
    reason: StopReason | None = None
    n_iter, wcss = 0, math.inf
    while not reason:
        shift, at_means = advance(rows, run.state, run.k, momentum and not watches_wcss)
        changed = run.assign()
        n_iter += 1
        if watches_wcss:
            steps.append((run.state.centers.copy(), run.wcss()))
        if rival < math.inf and n_iter >= 2 and n_iter.bit_count() == 1:
            before, wcss = wcss, run.wcss()
            if wcss - rival > catch_up * (before - wcss):
                return Fit(run.state.centers, run.state.labels, wcss, n_iter, "wcss_change")
        if at_means and not changed:
            reason = "no_change"
        elif stopping.wcss_tol and steps[-1][1] >= steps[-2][1] * (1 - stopping.wcss_tol):
            reason = "wcss_change"
        else:
            reason = stopping.reason(n_iter, shift < least_shift)
    history = Trace(*map(np.array, zip(*steps, strict=True))) if record else None
    return Fit(run.state.centers, run.state.labels, run.wcss(), n_iter, reason, history=history)


def _mean_variance(rows: Rows) -> float:
    whole = lloyd(rows, rows.points[:1], Stopping())
    return whole.wcss / float(rows.weights.sum() * rows.points.shape[1])
