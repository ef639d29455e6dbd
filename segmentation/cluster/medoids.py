"""k-medoids: the distances that it offers, and its search over samples of growing size."""

from typing import Literal, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import as_matrix, check_told_apart
from segmentry.cluster.fit import StopReason
from segmentry.cluster.nearest import all_distances, nearest_two
from segmentry.cluster.pam import (
    FIRST,
    LABEL,
    WEIGHT,
    Distances,
    PamRuns,
    PamState,
    new_distances,
    new_pam_state,
    swap,
)
from segmentry.cluster.prepared import Prepared
from segmentry.cluster.seeding import forgy
from segmentry.cluster.simd import DOUBLES
from segmentry.cluster.successive_halving import SearchPlan
from segmentry.cluster.threads import blocks, parallel_map
from segmentry.errors import InputError

Metric = Literal["euclidean", "manhattan", "cosine"]

_RESTART_ROWS = 256  # Or all rows, if they are at most a quarter more.
_WELL_SAMPLED = 6  # With more times the rows, that sample ranks poorly, and more restarts go on.
_TABLED_ROWS = 1024  # Up to here, the runs share a table of all distances.
_EXACT_ROWS = 10_000  # Up to here, every row is tried as a medoid.
_NEIGHBORS = 16  # Above, this many around each medoid are.
_CREEP = 1e-5  # Those passes end when one gains less than this share of the cost.
_WORTH_SHARING = 1_000_000  # Restarts * pairs of points that can occupy a thread.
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
    random = np.random.default_rng(plan.seed)

    def shuffled_sample(size: int) -> tuple[Ints, Floats]:
        positions, weights = data.sample(size)
        order = random.permutation(len(positions))
        return positions[order], weights[order]

    def improve(positions: Ints, weights: Floats, starts: Ints) -> list[Medoids]:
        n = len(positions)
        distances = _distances(data.points[positions], metric, tabled=n <= _TABLED_ROWS)
        batches = parallel_map(
            lambda runs: _improve(distances, weights, starts[runs], plan, np.arange(n), positions),
            blocks(len(starts), 1 + _WORTH_SHARING // n**2),
        )
        return [medoids for batch in batches for medoids in batch]

    size = max(_RESTART_ROWS, 16 * k)
    small, weights = shuffled_sample(size if 4 * data.distinct > 5 * size else data.distinct)
    if len(small) < k:  # A few rows hold nearly all the weight.
        small, weights = shuffled_sample(data.distinct)
    found = improve(small, weights, forgy(weights, k, plan.n_init, random))
    if len(small) == data.distinct:
        check_told_apart(found[0].cost, k, data.distinct)
        return min(found, key=lambda medoids: medoids.cost)
    large, weights = shuffled_sample(max(_EXACT_ROWS, 16 * k))
    points = data.points[large]

    def cost(medoids: Medoids) -> float:
        first = nearest_medoids(points, data.points[medoids.positions], metric)[1]
        return float((weights * first).sum())

    distinct = {medoids.cost: medoids for medoids in found}.values()
    leaders = sorted(distinct, key=cost)[: 2 if len(large) <= _WELL_SAMPLED * size else 4]
    # Their medoids may be missing from this sample, so they join it without weight.
    joined = np.concatenate([large, *(medoids.positions for medoids in leaders)])
    starts = np.arange(len(large), len(joined)).reshape(len(leaders), k)
    found = improve(joined, np.append(weights, np.zeros(starts.size)), starts)
    best = min(found, key=lambda medoids: medoids.cost)
    if len(large) == data.distinct:
        return best
    everywhere, start = _distances(data.points, metric), best.positions[None]
    return _improve(everywhere, data.weights, start, plan, None, np.arange(len(data.points)))[0]


def _distances(points: Floats, metric: Metric, tabled: bool = False) -> Distances:
    return new_distances(points, metric == "manhattan", metric == "cosine", tabled)


def _improve(
    distances: Distances,
    weights: Floats,
    starts: Ints,
    plan: SearchPlan,
    order: Ints | None,
    positions: Ints,
) -> list[Medoids]:
    """Swaps from each start until no candidate gains. `positions` are those of the points.

    The candidates are those in `order`, or else those near a medoid of the only start.
    """
    count, k = starts.shape
    pam = new_pam_state(distances, weights, k)
    runs = PamRuns(starts.astype(np.intp), np.full(count, np.inf), np.zeros(count, np.intp))
    stride = DOUBLES * (1 + _STRIDE // distances.points.size)
    if order is None:
        swap(pam, runs, positions[:0], 1)  # With no candidates, it only measures.
    passes, candidates = np.zeros(count, int), positions
    reason: StopReason | None = None
    while not reason:
        before = float(runs.costs[0])
        if order is None:
            runs.idle[:] = 0
        candidates = _neighbors(pam) if order is None else order
        passes += runs.idle < len(candidates)
        for span in blocks(len(candidates), stride):
            swap(pam, runs, candidates[span], len(candidates))
            if plan.stopping.out_of_time():
                break
        crept = order is None and before * (1 - _CREEP) < runs.costs[0] < before
        is_over = runs.idle.min() >= len(candidates)
        reason = "no_change" if is_over else plan.stopping.reason(int(passes.max()), crept)
    reasons = ("no_change" if idle >= len(candidates) else reason for idle in runs.idle.tolist())
    return list(
        map(Medoids, positions[runs.medoids], runs.costs.tolist(), passes.tolist(), reasons)
    )


def _neighbors(pam: PamState) -> Ints:
    found = []
    for c in range(len(pam.medoids)):
        members = np.flatnonzero((pam.notes[LABEL] == c) & (pam.notes[WEIGHT] > 0))
        if len(members) > _NEIGHBORS:
            members = members[np.argpartition(pam.notes[FIRST, members], _NEIGHBORS)[:_NEIGHBORS]]
        found.append(np.sort(members))
    return np.concatenate(found)
