"""Soft k-means and fuzzy c-means: every row belongs in part to every cluster."""

import math
import operator
from dataclasses import replace
from functools import partial

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.checks import check_told_apart
from segmentry.cluster.compiling import kernel
from segmentry.cluster.fit import Fit, Stopping, StopReason
from segmentry.cluster.local_search import best_of
from segmentry.cluster.momentum import CENTERS, LAST_MEANS, SUMS, move_centers, new_clusters
from segmentry.cluster.nearest import each_block, new_tile
from segmentry.cluster.prepared import Prepared
from segmentry.cluster.rows import ORIGIN
from segmentry.cluster.shares import Membership, fill_shares, fill_sums
from segmentry.cluster.successive_halving import SearchPlan, explore
from segmentry.cluster.threads import blocks, parallel_map

TOL = 1e-8
_BLOCK_WORK = 2_000_000  # Points * columns * centres that are worth a thread.
_MOST_BLOCKS = 32


def memberships(X: Floats, centers: Floats, membership: Membership) -> Floats:
    """The (rows, k) shares, which add up to 1 in each row."""
    shares = np.empty((len(X), len(centers)))

    def part(rows: slice, tile: Floats) -> float:
        return fill_shares(X[rows], centers, membership, shares[rows], tile)

    each_block(X, part, spare=2 * len(centers))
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
    """Alternates shares and means, with momentum."""
    (n, d), k = points.shape, len(centers)
    spans = blocks(n, max(_BLOCK_WORK // (k * (d + 16)), n // _MOST_BLOCKS) + 1)
    clusters, centers = new_clusters(centers), centers.copy()
    sums = np.empty((len(spans), *clusters[SUMS].shape))
    parts = [
        partial(
            fill_sums,
            points[rows],
            weights[rows],
            centers,
            membership,
            own,
            new_tile((k + 1) * (d + 3)),
        )
        for rows, own in zip(spans, sums, strict=True)
    ]
    streak, n_iter = 0.0, 0
    while True:
        parallel_map(operator.call, parts)
        shift, streak = _advance(sums, clusters, centers, streak)
        n_iter += 1
        if reason := stopping.reason(n_iter, shift <= least_shift):
            return clusters[LAST_MEANS, :, :d].copy(), n_iter, reason


@kernel
def _advance(sums: Floats, clusters: Floats, centers: Floats, streak: float) -> tuple[float, float]:
    """Moves the centres by the `sums` (blocks, k, width).

    Returns how far they were from their means, squared, and the streak for the next step.
    """
    (k, d), shift = centers.shape, 0.0
    for c in range(k):
        for j in range(sums.shape[2]):
            clusters[SUMS, c, j] = 0.0
            for block in range(len(sums)):
                clusters[SUMS, c, j] += sums[block, c, j]
    streak = move_centers(clusters, k, streak, 0.0)[1]
    for c in range(k):
        for j in range(d if clusters[SUMS, c, d] > 0 else 0):
            shift += (clusters[LAST_MEANS, c, j] - centers[c, j]) ** 2
            centers[c, j] = clusters[CENTERS, c, j]
    return shift, streak + 1
