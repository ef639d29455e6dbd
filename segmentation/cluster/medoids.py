"""k-medoids: the distances that it offers, and its search over samples of growing size."""

from typing import Literal, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import as_matrix, check_told_apart
from segmentry.cluster.fit import StopReason
from segmentry.cluster.nearest import all_distances, nearest, nearest_two
from segmentry.cluster.pam import PamState, measure, new_pam_state, swap
from segmentry.cluster.prepared import Prepared
from segmentry.cluster.rng import derive
from segmentry.cluster.seeding import new_seed_pool, plus_plus
from segmentry.cluster.simd import DOUBLES
from segmentry.cluster.successive_halving import SearchPlan
from segmentry.cluster.threads import blocks, parallel_map
from segmentry.errors import InputError

Metric = Literal["euclidean", "manhattan", "cosine"]

_RESTART_ROWS = 256
_EXACT_ROWS = 10_000  # Up to here, every row is tried as a medoid.
_NEIGHBORS = 16  # Above, this many around each medoid are.
_CREEP = 1e-5  # Those passes end when one gains less than this share of the cost.
_WORTH_SHARING = 1_000_000  # Pairs of points * columns from which a restart can occupy a thread.
_STRIDE = 5_000_000  # Values to go through between two looks at the clock.


class Medoids(NamedTuple):
    positions: Ints  # Among the prepared points.
    cost: float  # The weighted sum of distances.
    n_iter: int  # Passes over the candidates.
    stop_reason: StopReason


def in_space(X: Floats, metric: Metric) -> Floats:
    """The rows as `metric` sees them. Cosine distance is half the squared one at unit length."""
    if metric != "cosine":
        return X
    largest = np.abs(as_matrix(X)).max(axis=1, keepdims=True)
    if not largest.all():
        row = largest.argmin()
        raise InputError(f"Row {row} is all zeros, so it has no cosine distance. Drop such rows.")
    X = X / largest
    return np.asarray(X / np.linalg.norm(X, axis=1, keepdims=True))


def distances_to(points: Floats, medoids: Floats, metric: Metric) -> Floats:
    sums = all_distances(points, medoids, metric == "manhattan", root=metric == "euclidean")
    return sums / 2 if metric == "cosine" else sums


def nearest_medoids(points: Floats, medoids: Floats, metric: Metric) -> tuple[Ints, Floats, Floats]:
    labels, first, second = nearest_two(points, medoids, metric == "manhattan")
    return labels, _finish(first, metric), _finish(second, metric)


def _finish(sums: Floats, metric: Metric) -> Floats:
    return np.sqrt(sums) if metric == "euclidean" else sums / 2 if metric == "cosine" else sums


def find_medoids(data: Prepared, k: int, plan: SearchPlan, metric: Metric) -> Medoids:
    """Restarts on a small sample, then improves the best on a large one and on all rows."""
    small, weights = data.sample(max(_RESTART_ROWS, 16 * k))
    if len(small) < k:  # A few rows hold nearly all the weight.
        small, weights = data.sample(data.distinct)
    points = data.points[small]
    pool = new_seed_pool(points, weights)
    seeded = [plus_plus(pool, points, k, derive(plan.seed, at)) for at in range(plan.n_init)]
    starts = nearest(np.concatenate(seeded), points).reshape(plan.n_init, k)
    order = _shuffled(weights, plan.seed)

    def restart(start: Ints) -> Medoids:
        found = _improve(points, weights, start, metric, plan, order)
        return found._replace(positions=small[found.positions])

    each = parallel_map if points.size * len(points) > _WORTH_SHARING else map
    found = list(each(restart, starts))
    if len(small) == data.distinct:
        check_told_apart(found[0].cost, k, data.distinct)
        return min(found, key=lambda medoids: medoids.cost)
    large, weights = data.sample(max(_EXACT_ROWS, 16 * k))

    def cost(medoids: Medoids) -> float:
        first = nearest_medoids(data.points[large], data.points[medoids.positions], metric)[1]
        return float((weights * first).sum())

    def improve(start: Medoids) -> Medoids:
        # The medoids may be missing from this sample, so they join it without weight.
        joined, joined_weights = np.append(start.positions, large), np.append(np.zeros(k), weights)
        better = _improve(
            data.points[joined],
            joined_weights,
            np.arange(k),
            metric,
            plan,
            _shuffled(joined_weights, plan.seed),
        )
        return better._replace(positions=joined[better.positions])

    leaders = sorted({medoids.cost: medoids for medoids in found}.values(), key=cost)[:2]
    best = min(parallel_map(improve, leaders), key=lambda medoids: medoids.cost)
    if len(large) == data.distinct:
        return best
    return _improve(data.points, data.weights, best.positions, metric, plan, order=None)


def _shuffled(weights: Floats, seed: int) -> Ints:
    return np.random.default_rng(seed).permutation(np.flatnonzero(weights))


def _improve(
    points: Floats,
    weights: Floats,
    start: Ints,
    metric: Metric,
    plan: SearchPlan,
    order: Ints | None,
) -> Medoids:
    """Swaps until no candidate gains. Those in `order` are tried, or else those near a medoid."""
    pam = new_pam_state(points, weights, start, metric == "manhattan", metric == "cosine")
    cost = measure(pam)
    stride = DOUBLES * (1 + _STRIDE // points.size)
    n_iter = idle = 0
    reason: StopReason | None = None
    while not reason:
        n_iter, before = n_iter + 1, cost
        candidates, idle = (_neighbors(pam), 0) if order is None else (order, idle)
        for span in blocks(len(candidates), stride):
            cost, idle = swap(pam, candidates[span], cost, idle, len(candidates))
            if plan.stopping.out_of_time():
                break
        crept = order is None and before * (1 - _CREEP) < cost < before
        reason = "no_change" if idle >= len(candidates) else plan.stopping.reason(n_iter, crept)
    return Medoids(pam.medoids, cost, n_iter, reason)


def _neighbors(pam: PamState) -> Ints:
    found = []
    for c in range(len(pam.medoids)):
        members = np.flatnonzero((pam.labels == c) & (pam.weights > 0))
        if len(members) > _NEIGHBORS:
            members = members[np.argpartition(pam.first[members], _NEIGHBORS)[:_NEIGHBORS]]
        found.append(np.sort(members))
    return np.concatenate(found)
