"""Soft k-means and fuzzy c-means: every row belongs in part to every cluster."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.compiling import kernel
from segmentry.cluster.fit import Fit, Stopping, StopReason
from segmentry.cluster.nearest import all_distances
from segmentry.cluster.prepared import Prepared
from segmentry.cluster.successive_halving import SearchPlan, search
from segmentry.cluster.threads import blocks, parallel_map

TOL = 1e-9
_BLOCK = 4096
_SUMMARY = 8192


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
    parallel_map(lambda rows: _share(shares[rows], membership), blocks(len(X), _BLOCK))
    return shares


def fit_shared(
    data: Prepared, k: int, plan: SearchPlan, *, fuzzy: bool, value: float | None = None
) -> tuple[Fit, Membership]:
    """Iterates from a k-means fit, first on a summary and then on all rows."""
    hard = search(data, k, replace(plan, stopping=Stopping(deadline=plan.stopping.deadline)))
    membership = Membership(fuzzy, _usual_value(data, hard, fuzzy) if value is None else value)
    least_shift = plan.stopping.tol * data.mean_variance
    iterate = partial(
        _iterate, membership=membership, stopping=plan.stopping, least_shift=least_shift
    )
    centers = hard.centers
    if len(data.points) > 4 * _SUMMARY:
        centers = iterate(*data.summary(_SUMMARY)[:2], centers)[0]
    fit = Fit.of_centers(data.points, data.weights, *iterate(data.points, data.weights, centers))
    return replace(fit, restart_wcss=hard.restart_wcss), membership


def _usual_value(data: Prepared, hard: Fit, fuzzy: bool) -> float:
    d = data.points.shape[1]
    if fuzzy:  # With many columns, an exponent of 2 draws all centres to the overall mean.
        return 2.0 if d <= 4 else 1 + 2 / d
    # 1 / (2 * variance within the clusters): they become round Gaussians of their own size.
    return float(data.weights.sum()) * d / (2 * hard.wcss) if hard.wcss else math.inf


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

    def part(rows: slice) -> Floats:
        sums = np.zeros((k, d + 1))
        shares = memberships(points[rows], centers, membership)
        _add_pulls(points[rows], weights[rows], centers, membership, shares, sums)
        return sums

    sums = np.sum(parallel_map(part, blocks(len(points), _BLOCK)), axis=0)
    mass = sums[:, d:]
    return sums[:, :d] / np.where(mass > 0, mass, 1), mass


@kernel
def _share(table: Floats, membership: Membership) -> None:
    """Turns squared distances (n, k) into shares.

    Each is first taken relative to the nearest centre's, so nothing can overflow.
    """
    n, k = table.shape
    for i in range(n):
        least, whole = np.inf, 0.0
        for c in range(k):
            least = min(least, table[i, c])
        for c in range(k):
            if table[i, c] == least:
                table[i, c] = 1.0
            elif not membership.fuzzy:
                table[i, c] = math.exp(-membership.value * (table[i, c] - least))
            elif membership.value == 2:
                table[i, c] = least / table[i, c]
            else:
                table[i, c] = (least / table[i, c]) ** (1 / (membership.value - 1))
            whole += table[i, c]
        for c in range(k):
            table[i, c] /= whole


@kernel
def _add_pulls(
    points: Floats,
    weights: Floats,
    centers: Floats,
    membership: Membership,
    shares: Floats,
    sums: Floats,
) -> None:
    """Adds to `sums` (k, d + 1) each row's weighted offset from each centre, and its weight."""
    d = points.shape[1]
    for i in range(len(points)):
        for c in range(len(centers)):
            pull = shares[i, c]
            if membership.fuzzy:
                pull = pull * pull if membership.value == 2 else pull**membership.value
            pull *= weights[i]
            for j in range(d):
                sums[c, j] += pull * (points[i, j] - centers[c, j])
            sums[c, d] += pull
