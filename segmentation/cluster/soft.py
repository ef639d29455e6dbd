"""Soft k-means and fuzzy c-means: every row belongs in part to every cluster."""

import math
import sys
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.checks import check_told_apart
from segmentry.cluster.fit import Fit, Stopping, StopReason
from segmentry.cluster.local_search import best_of
from segmentry.cluster.nearest import all_distances
from segmentry.cluster.prepared import Prepared
from segmentry.cluster.rows import ORIGIN
from segmentry.cluster.successive_halving import SearchPlan, explore
from segmentry.cluster.threads import blocks, parallel_map

TOL = 1e-8
_BLOCK = 4096
# BLAS does a matrix product this small on one thread, so its sums never depend on the threads.
_PRODUCT_SIZE = 200_000


class Membership(NamedTuple):
    """How a row is shared out, by its squared distances D to the centres.

    Soft: in proportion to exp(-value * D) (MacKay 2003, Information Theory, Inference, and
    Learning Algorithms, chapter 20). Fuzzy: to D ** (-1 / (value - 1)) (Bezdek, Ehrlich and Full
    1984, doi:10.1016/0098-3004(84)90020-7).
    """

    fuzzy: bool
    value: float


def memberships(X: Floats, centers: Floats, membership: Membership) -> Floats:
    """The (rows, k) shares, which add up to 1 in each row."""
    shares = all_distances(X, centers)

    def part(rows: slice) -> None:
        affinity = _affinities(shares[rows], membership)[0]
        shares[rows] = (affinity / affinity.sum(axis=0)).T

    parallel_map(part, blocks(len(X), _BLOCK))
    return shares


def fit_shared(
    data: Prepared, k: int, plan: SearchPlan, *, fuzzy: bool, value: float | None = None
) -> tuple[Fit, Membership]:
    """Iterates from the best of k-means' restarts, first on a summary and then on all rows.

    Sharing the rows out smooths away most of k-means' local optima, so its full search is skipped.
    """
    uncapped = replace(plan, stopping=Stopping(deadline=plan.stopping.deadline))
    hard = explore(data, k, uncapped, most_swaps=k // 2 + 1)
    best = best_of(hard.attempts)
    wcss = best.wcss + hard.summary.scatter
    check_told_apart(wcss, k, data.distinct)
    membership = Membership(fuzzy, _usual_value(data, wcss, fuzzy) if value is None else value)
    least_shift = plan.stopping.tol * data.mean_variance
    iterate = partial(
        _iterate, membership=membership, stopping=plan.stopping, least_shift=least_shift
    )
    # Means are summed around a typical point, so that a large common offset costs no digits.
    origin = data.rows.frame[ORIGIN, : data.points.shape[1]]
    centers = best.centers - origin
    if len(data.points) > 4 * len(hard.summary.points):
        centers = iterate(hard.summary.points - origin, hard.summary.weights, centers)[0]
    centers, n_iter, reason = iterate(data.points - origin, data.weights, centers)
    fit = Fit.of_centers(data.points, data.weights, centers + origin, n_iter, reason)
    return replace(fit, restart_wcss=hard.restart_wcss), membership


def _usual_value(data: Prepared, wcss: float, fuzzy: bool) -> float:
    d = data.points.shape[1]
    if fuzzy:  # With many columns, an exponent of 2 draws all centres to the overall mean.
        return 2.0 if d <= 4 else 1 + 2 / d
    # 1 / (2 * variance within the clusters): they become round Gaussians of their own size.
    return float(data.weights.sum()) * d / (2 * wcss) if wcss else math.inf


def _iterate(
    points: Floats,
    weights: Floats,
    centers: Floats,
    membership: Membership,
    stopping: Stopping,
    least_shift: float,
) -> tuple[Floats, int, StopReason]:
    """Alternates shares and means, with the momentum that `iteration.advance` describes."""
    previous, streak, n_iter = centers, 0, 0
    while True:
        step, mass = _step(points, weights, centers, membership)
        means = centers + step
        n_iter += 1
        if reason := stopping.reason(n_iter, float(np.square(step).sum()) <= least_shift):
            return means, n_iter, reason
        streak = streak + 1 if (mass * step * (means - previous)).sum() > 0 else 0
        centers, previous = means + (means - previous) * (streak / (streak + 3)), means


def _step(
    points: Floats, weights: Floats, centers: Floats, membership: Membership
) -> tuple[Floats, Floats]:
    """The (k, d) way from each centre to its weighted mean, and the (k, 1) weights."""
    k, d = centers.shape
    stride = 1 + _PRODUCT_SIZE // (k * d)

    def part(rows: slice) -> tuple[Floats, Floats]:
        own = points[rows]
        pulls, ratios = _affinities(all_distances(own, centers), membership)
        whole = pulls.sum(axis=0)
        if membership.fuzzy:  # A share to the power m, without a second power of every entry.
            pulls *= ratios
            whole **= min(membership.value, 700 / math.log(k + 1))  # Or it would overflow.
        pulls *= weights[rows] / whole
        sums = sum(pulls[:, span] @ own[span] for span in blocks(len(own), stride))
        return np.asarray(sums), pulls.sum(axis=1, keepdims=True)

    parts = parallel_map(part, blocks(len(points), _BLOCK))
    sums, mass = (np.sum(each, axis=0) for each in zip(*parts, strict=True))
    return np.divide(sums - mass * centers, mass, out=np.zeros((k, d)), where=mass > 0), mass


def _affinities(squared: Floats, membership: Membership) -> tuple[Floats, Floats]:
    """From (n, k) squared distances, the (k, n) shares as multiples of the nearest centre's.

    Working from the nearest means that nothing can overflow. The second result is how each
    distance compares with the nearest: their ratio if fuzzy, and otherwise their difference.
    """
    squared = squared.T.copy()
    least = squared.min(axis=0)
    if membership.fuzzy:
        ratios = np.divide(least, squared, out=np.ones_like(squared), where=squared > 0)
        return ratios ** (1 / (membership.value - 1)), ratios
    squared -= least
    with np.errstate(over="ignore"):
        return np.exp(squared * -min(membership.value, sys.float_info.max)), squared
