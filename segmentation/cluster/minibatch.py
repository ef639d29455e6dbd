"""Mini-batch k-means (Sculley 2010, doi:10.1145/1772690.1772862)."""

from dataclasses import replace
from typing import Any

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import LARGEST, check_distinct, check_told_apart
from segmentry.cluster.compiling import kernel
from segmentry.cluster.fit import Fit, Stopping, StopReason
from segmentry.cluster.lloyd import lloyd
from segmentry.cluster.local_search import best_of
from segmentry.cluster.nearest import nearest
from segmentry.cluster.order import FEW_COLUMNS, hash_rows, index_mask
from segmentry.cluster.prepared import Prepared, prepare
from segmentry.cluster.rows import weighted_rows
from segmentry.cluster.successive_halving import SearchPlan, explore
from segmentry.cluster.threads import together

BATCH_SIZE = 1024
TOL = 1e-5
_POOL = 12_000


def fit_rows(X: Floats, sample_weight: Any, k: int, plan: SearchPlan, batch_size: int) -> Fit:
    """`fit_minibatch` of a matrix. With many columns, only a pool of its rows is indexed."""
    pool = _thin(X, k) if sample_weight is None else None
    if pool is not None:
        fit, rows = together(
            lambda: fit_minibatch(prepare(pool), k, plan, batch_size),
            lambda: weighted_rows(X, np.ones(len(X))),
        )
        if not rows.ill_scaled:  # Otherwise the order of the rows would show in the sums.
            last = lloyd(rows, fit.centers, Stopping(max_iter=1))
            return replace(last, n_iter=fit.n_iter, stop_reason=fit.stop_reason)
    data = prepare(X, sample_weight)
    check_distinct(k, data.distinct)
    return fit_minibatch(data, k, plan, batch_size).for_rows(data.inverse)


def _thin(X: Floats, k: int) -> Floats | None:
    """As many rows as the batches will need, whatever their order; None if that saves little."""
    step = len(X) // max(_POOL, 256 * k)
    if X.shape[1] <= FEW_COLUMNS or step < 4:
        return None
    mask = index_mask(len(X))
    drawn = np.sort(hash_rows(X) & ~mask | np.arange(len(X)))[::step]
    pool = X[drawn & mask]
    usable = np.count_nonzero(np.diff(drawn & ~mask)) >= k and np.abs(pool).max() <= LARGEST
    return pool if usable else None


def fit_minibatch(data: Prepared, k: int, plan: SearchPlan, batch_size: int) -> Fit:
    """Starts from restarts on a summary, which count as the first few batches.

    An iteration is one batch, and `tol` is held against the mean squared distance of a row to its
    centre. The pass that labels all rows also moves the centres to their means once.
    """
    uncapped = replace(plan, stopping=Stopping(deadline=plan.stopping.deadline))
    found = explore(data, k, uncapped, most_swaps=k // 2 + 1)
    centers, stopping = best_of(found.attempts).centers.copy(), plan.stopping
    cumulative = data.weights.cumsum()
    size = min(batch_size, len(data.points))
    share = (
        np.bincount(nearest(found.summary.points, centers), found.summary.weights, k)
        / cumulative[-1]
    )
    absorbed = share * cumulative[-1] * len(found.summary.points) / size
    least_shift = stopping.tol * found.restart_wcss.min() / cumulative[-1]
    rng = np.random.default_rng(plan.seed)
    reason: StopReason | None = None
    n_iter = 0
    while not reason:
        if size == len(data.points):
            batch, weights = data.points, data.weights
        else:  # One row from each of `size` equal stretches of the order.
            marks = (np.arange(size) + rng.random(size)) * (cumulative[-1] / size)
            batch = data.points.take(cumulative.searchsorted(marks, "right"), axis=0, mode="clip")
            weights = np.full(size, cumulative[-1] / size)
        before = centers.copy()
        absorb(batch, weights, centers, absorbed)
        n_iter += 1
        shift = float(np.square(centers - before).sum(axis=1).mean())
        reason = stopping.reason(n_iter, shift <= least_shift)
    last = lloyd(data.rows, centers, Stopping(max_iter=1), data.tree)
    check_told_apart(last.wcss, k, data.distinct)
    return replace(last, n_iter=n_iter, stop_reason=reason, restart_wcss=found.restart_wcss)


def absorb(batch: Floats, weights: Floats, centers: Floats, absorbed: Floats) -> None:
    """Moves each centre to the mean of all the rows that it has ever been nearest to."""
    _pull(batch, weights, nearest(batch, centers), centers, absorbed)


@kernel
def _pull(batch: Floats, weights: Floats, labels: Ints, centers: Floats, absorbed: Floats) -> None:
    for i in range(len(batch)):
        if weights[i] > 0:
            c = labels[i]
            absorbed[c] += weights[i]
            rate = weights[i] / absorbed[c]
            for j in range(batch.shape[1]):
                centers[c, j] += rate * (batch[i, j] - centers[c, j])
