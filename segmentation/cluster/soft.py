"""Soft k-means and fuzzy c-means: every row belongs in part to every cluster."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.compiling import inner_kernel, lean_kernel
from segmentry.cluster.fit import Fit, Stopping, StopReason
from segmentry.cluster.lloyd import mean_variance
from segmentry.cluster.nearest import squared_distance
from segmentry.cluster.prepared import Prepared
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


def natural_beta(data: Prepared, hard: Fit) -> float:
    """1 / (2 * variance within the clusters): they become round Gaussians of their own size."""
    cells = float(data.weights.sum()) * data.points.shape[1]
    return cells / (2 * hard.wcss) if hard.wcss else math.inf


def memberships(X: Floats, centers: Floats, rule: Membership) -> Floats:
    """The (rows, k) shares, which add up to 1 in each row."""
    shares = np.empty((len(X), len(centers)))
    parallel_map(lambda at: _fill_shares(X[at], centers, rule, shares[at]), blocks(len(X), _BLOCK))
    return shares


def soften(data: Prepared, hard: Fit, rule: Membership, stopping: Stopping) -> Fit:
    """Iterates from a k-means fit, first on a summary and then on all rows."""
    least_shift = stopping.tol * mean_variance(data.rows)
    centers = hard.centers
    if len(data.points) > 4 * _SUMMARY:
        points, weights, _ = data.summary(_SUMMARY)
        centers = _iterate(points, weights, centers, rule, stopping, least_shift)[0]
    ended = _iterate(data.points, data.weights, centers, rule, stopping, least_shift)
    fit = Fit.of_centers(data.points, data.weights, *ended)
    return replace(fit, restart_wcss=hard.restart_wcss)


def _iterate(
    points: Floats,
    weights: Floats,
    centers: Floats,
    rule: Membership,
    stopping: Stopping,
    least_shift: float,
) -> tuple[Floats, int, StopReason]:
    """Alternates shares and means, with the momentum that `iteration.advance` describes."""
    previous, streak, n_iter = centers, 0, 0
    while True:
        step, mass = _step(points, weights, centers, rule)
        means = centers + step
        n_iter += 1
        if reason := stopping.reason(n_iter, float(np.square(step).sum()) <= least_shift):
            return means, n_iter, reason
        streak = streak + 1 if (mass * step * (means - previous)).sum() > 0 else 0
        centers, previous = means + (means - previous) * (streak / (streak + 3)), means


def _step(
    points: Floats, weights: Floats, centers: Floats, rule: Membership
) -> tuple[Floats, Floats]:
    """The (k, d) way from each centre to its weighted mean, and the (k, 1) weights."""
    k, d = centers.shape

    def part(rows: slice) -> Floats:
        sums = np.zeros((k, d + 1))
        _add_pulls(points[rows], weights[rows], centers, rule, sums, np.empty(k))
        return sums

    sums = np.sum(parallel_map(part, blocks(len(points), _BLOCK)), axis=0)
    mass = sums[:, d:]
    return sums[:, :d] / np.where(mass > 0, mass, 1), mass


@inner_kernel
def _share(points: Floats, row: int, centers: Floats, rule: Membership, shares: Floats) -> None:
    """Each share is first taken relative to the nearest centre's, so nothing can overflow."""
    least, whole = np.inf, 0.0
    for c in range(len(centers)):
        shares[c] = squared_distance(points, row, centers, c)
        least = min(least, shares[c])
    for c in range(len(centers)):
        if shares[c] == least:
            shares[c] = 1.0
        elif not rule.fuzzy:
            shares[c] = math.exp(-rule.value * (shares[c] - least))
        elif rule.value == 2:
            shares[c] = least / shares[c]
        else:
            shares[c] = (least / shares[c]) ** (1 / (rule.value - 1))
        whole += shares[c]
    for c in range(len(centers)):
        shares[c] /= whole


@lean_kernel
def _fill_shares(points: Floats, centers: Floats, rule: Membership, shares: Floats) -> None:
    for i in range(len(points)):
        _share(points, i, centers, rule, shares[i])


@lean_kernel
def _add_pulls(
    points: Floats, weights: Floats, centers: Floats, rule: Membership, sums: Floats, shares: Floats
) -> None:
    """Adds to `sums` (k, d + 1) each row's weighted offset from each centre, and its weight."""
    d = points.shape[1]
    for i in range(len(points)):
        _share(points, i, centers, rule, shares)
        for c in range(len(centers)):
            pull = shares[c]
            if rule.fuzzy:
                pull = pull * pull if rule.value == 2 else pull**rule.value
            pull *= weights[i]
            for j in range(d):
                sums[c, j] += pull * (points[i, j] - centers[c, j])
            sums[c, d] += pull
