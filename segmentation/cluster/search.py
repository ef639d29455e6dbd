"""k-means as functions: the best fit at each K, one run from given centres, and a run to replay."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.checks import as_count, as_floats, as_ks, as_matrix, as_seed, check_distinct
from segmentry.cluster.fit import Fit, Stopping, Trace
from segmentry.cluster.lloyd import lloyd
from segmentry.cluster.nearest import nearest_two
from segmentry.cluster.prepared import Prepared, prepare
from segmentry.cluster.quick import plus_plus
from segmentry.cluster.rng import derive
from segmentry.cluster.rows import weighted_rows
from segmentry.cluster.successive_halving import SearchPlan, search
from segmentry.cluster.threads import parallel_map
from segmentry.errors import InputError

MAX_ITER = 1000
# From this many points, one K keeps all threads busy, and several would multiply the memory.
_ONE_AT_A_TIME = 3_000_000


def sweep(
    X: Any,
    ks: Iterable[int],
    *,
    random_state: Any = 0,
    n_init: int = 10,
    time_limit: float | None = None,
    sample_weight: Any = None,
    max_iter: int = MAX_ITER,
    swaps: bool = True,
) -> dict[int, Fit]:
    """The best k-means fit found for each K, by rising K. WCSS never rises with K.

    X is a matrix, or what `prepare` made of one. A K above the number of distinct points is left
    out. `time_limit` is in seconds, for the whole sweep.
    """
    stopping = Stopping.checked(max_iter, time_limit)
    plan = SearchPlan(as_seed(random_state), as_count(n_init, "n_init"), stopping, swaps=swaps)
    data = prepare(X, sample_weight)
    fits = sweep_points(data, ks, plan)
    return {k: fits.pop(k).for_rows(data.inverse) for k in list(fits)}


def sweep_points(data: Prepared, ks: Iterable[int], plan: SearchPlan) -> dict[int, Fit]:
    """`sweep`, with a label for each of the prepared points."""
    wanted = as_ks(ks, data.distinct)
    # The slowest go first, so that the threads finish together.
    each = parallel_map if len(data.points) < _ONE_AT_A_TIME else map
    found = list(each(lambda k: search(data, k, plan), wanted[::-1]))
    fits: dict[int, Fit] = {}
    smaller = None
    for k, fit in zip(wanted, reversed(found), strict=True):
        if smaller and fit.wcss > smaller.wcss:
            grown = lloyd(data.rows, _grow(data, smaller.centers, k), plan.stopping, data.tree)
            fit = replace(grown, restart_wcss=fit.restart_wcss)
        fit.warn_if_capped()
        fits[k] = smaller = fit
    return fits


def settle(
    X: Any, centers: Any, *, time_limit: float | None = None, max_iter: int = MAX_ITER
) -> Fit:
    """Plain Lloyd on all rows from these centres, such as last week's."""
    fit = run_from(X, None, centers, Stopping.checked(max_iter, time_limit))
    fit.warn_if_capped()
    return fit


def run_from(X: Any, weights: Any, centers: Any, stopping: Stopping, record: bool = False) -> Fit:
    centers = as_matrix(centers, "init")
    k, d = centers.shape
    points = X.points if isinstance(X, Prepared) else (X := as_floats(X))
    if d != points.shape[1]:
        raise InputError(f"The starting centres have {d} columns, but X has {points.shape[1]}.")
    # One run does not repay an index, and exact sums make the order of the rows immaterial.
    if points is X and weights is None and _distinct_rows(X[: 4 * k + 64]) >= k:
        rows = weighted_rows(X, np.ones(len(X)))
        if not rows.ill_scaled:
            return lloyd(rows, centers, stopping, record=record)
    data = prepare(X, weights)
    check_distinct(k, data.distinct)
    return lloyd(data.rows, centers, stopping, data.tree, record=record).for_rows(data.inverse)


def trace(X: Any, k: int, random_state: Any = 0) -> Trace:
    """The centres and WCSS at each iteration of one Lloyd run from a k-means++ start.

    A large X is stood in for by a summary, and its WCSS is then an estimate.
    """
    data = prepare(X)
    check_distinct(as_count(k, "K"), data.distinct)
    summary = data.summary(max(8192, 4 * k))
    rows = weighted_rows(summary.points, summary.weights)
    start = plus_plus(rows.points, rows.weights, k, derive(as_seed(random_state), k))
    history = lloyd(rows, start, Stopping(), record=True).history
    assert history is not None
    return Trace(history.centers, history.wcss + summary.scatter)


def _distinct_rows(X: Floats) -> int:
    return len({row.tobytes() for row in X + 0.0})  # -0.0 becomes 0.0.


def _grow(data: Prepared, centers: Floats, k: int) -> Floats:
    """Adds the costliest points as centres, which can only lower the WCSS."""
    cost = data.weights * nearest_two(data.points, centers)[1]
    return np.vstack([centers, data.points[np.argsort(-cost, kind="stable")[: k - len(centers)]]])
