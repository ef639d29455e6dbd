"""Mini-batch k-means (Sculley 2010, doi:10.1145/1772690.1772862)."""

from dataclasses import replace

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import lean_kernel
from segmentry.cluster.fit import Fit, Stopping, StopReason
from segmentry.cluster.lloyd import lloyd
from segmentry.cluster.nearest import nearest
from segmentry.cluster.prepared import Prepared
from segmentry.cluster.race import Plan, explore
from segmentry.cluster.restarts import best_of

BATCH_SIZE = 1024
TOL = 1e-5


def fit_minibatch(data: Prepared, k: int, plan: Plan, batch_size: int) -> tuple[Fit, Floats]:
    """Returns the fit, and the weight of the rows that each centre has absorbed.

    It starts from restarts on a summary, which count as the first few batches. An iteration is
    one batch, and `tol` is held against the mean squared distance of a row to its centre. The
    pass that labels all rows also moves the centres to their means once, at little extra cost.
    """
    found = explore(data, k, replace(plan, stopping=Stopping(deadline=plan.stopping.deadline)))
    centers, stopping = best_of(found.attempts).centers.copy(), plan.stopping
    odds = data.weights.cumsum()
    size = min(batch_size, len(data.points))
    share = np.bincount(nearest(found.summary.points, centers), found.summary.weights, k) / odds[-1]
    absorbed = share * odds[-1] * len(found.summary.points) / size
    least_shift = stopping.tol * found.restart_wcss.min() / odds[-1]
    rng = np.random.default_rng(plan.seed)
    reason: StopReason | None = None
    n_iter = 0
    while not reason:
        if size == len(data.points):
            batch, weights = data.points, data.weights
        else:  # One row from each of `size` equal stretches of the order.
            marks = (np.arange(size) + rng.random(size)) * (odds[-1] / size)
            batch = data.points.take(odds.searchsorted(marks, "right"), axis=0, mode="clip")
            weights = np.full(size, odds[-1] / size)
        before = centers.copy()
        absorb(batch, weights, centers, absorbed)
        n_iter += 1
        shift = float(np.square(centers - before).sum(axis=1).mean())
        reason = stopping.reason(n_iter, shift <= least_shift)
    last = lloyd(data.rows, centers, Stopping(max_iter=1), data.tree)
    fit = replace(last, n_iter=n_iter, stop_reason=reason, restart_wcss=found.restart_wcss)
    return fit, np.bincount(fit.labels, data.weights, k).astype(float)


def absorb(batch: Floats, weights: Floats, centers: Floats, absorbed: Floats) -> None:
    """Moves each centre to the mean of all the rows that it has ever been nearest to."""
    _pull(batch, weights, nearest(batch, centers), centers, absorbed)


@lean_kernel
def _pull(batch: Floats, weights: Floats, labels: Ints, centers: Floats, absorbed: Floats) -> None:
    for i in range(len(batch)):
        if weights[i] > 0:
            c = labels[i]
            absorbed[c] += weights[i]
            rate = weights[i] / absorbed[c]
            for j in range(batch.shape[1]):
                centers[c, j] += rate * (batch[i, j] - centers[c, j])
