"""k-medoids by FasterPAM (Schubert and Rousseeuw 2021, doi:10.1016/j.is.2021.101804).

Distances are computed as they are needed, sixteen candidates at a time, which is faster than
reading them from a matrix and takes no memory.
"""

from typing import Literal, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.chance import derive
from segmentry.cluster.compiling import lean_kernel
from segmentry.cluster.fit import Stopping, StopReason
from segmentry.cluster.lanes import DOUBLES, fma, if_less, load, splat, sqrt, store
from segmentry.cluster.nearest import all_distances, nearest_two, tile_distance
from segmentry.cluster.prepared import Prepared
from segmentry.cluster.race import Plan
from segmentry.cluster.seeding import new_urn, plus_plus
from segmentry.cluster.threads import blocks, parallel_map
from segmentry.errors import InputError

Metric = Literal["euclidean", "manhattan", "cosine"]

_RESTART_ROWS = 512
_EXACT_ROWS = 10_000  # Up to here, every row is tried as a medoid.
_NEIGHBORS = 16  # Above, this many around each medoid are.
_GROUP = 4 * DOUBLES


class Medoids(NamedTuple):
    positions: Ints  # Among the prepared points.
    cost: float  # The weighted sum of distances.
    n_iter: int  # Passes over the candidates.
    stop_reason: StopReason


def in_space(X: Floats, metric: Metric) -> Floats:
    """The rows as `metric` sees them. Cosine distance is half the squared one at unit length."""
    if metric != "cosine":
        return X
    largest = np.abs(X).max(axis=1, keepdims=True)
    if not largest.all():
        row = largest.argmin()
        raise InputError(f"Row {row} is all zeros, so it has no cosine distance. Drop such rows.")
    X = X / largest
    return np.asarray(X / np.linalg.norm(X, axis=1, keepdims=True))


def distances_to(points: Floats, medoids: Floats, metric: Metric) -> Floats:
    return _finish(all_distances(points, medoids, metric == "manhattan"), metric)


def nearest_medoids(points: Floats, medoids: Floats, metric: Metric) -> tuple[Ints, Floats, Floats]:
    labels, first, second = nearest_two(points, medoids, metric == "manhattan")
    return labels, _finish(first, metric), _finish(second, metric)


def _finish(sums: Floats, metric: Metric) -> Floats:
    return np.sqrt(sums) if metric == "euclidean" else sums / 2 if metric == "cosine" else sums


def find_medoids(data: Prepared, k: int, plan: Plan, metric: Metric) -> Medoids:
    """Restarts on a small sample, then improves the best on a large one and on all rows."""
    small, weights = data.sample(max(_RESTART_ROWS, 16 * k))
    if len(small) < k:  # A few rows hold nearly all the weight.
        small, weights = data.sample(data.distinct)
    points = data.points[small]

    def restart(number: int) -> Medoids:
        start = plus_plus(new_urn(points, weights), points, k, derive(plan.seed, number))
        swapper = _Swapper(points, weights, nearest_two(start, points)[0], metric)
        found = swapper.run(plan.stopping, plan.seed)
        return found._replace(positions=small[found.positions])

    found = parallel_map(restart, range(plan.n_init))
    if len(small) == data.distinct:
        return min(found, key=lambda medoids: medoids.cost)
    large, large_weights = data.sample(max(_EXACT_ROWS, 16 * k))
    points = data.points[large]

    def cost(medoids: Medoids) -> float:
        first = nearest_medoids(points, data.points[medoids.positions], metric)[1]
        return float((large_weights * first).sum())

    best = min(found, key=cost).positions
    # The medoids may be missing from this sample, so they join it without weight.
    large, weights = np.append(best, large), np.append(np.zeros(k), large_weights)
    result = _Swapper(data.points[large], weights, np.arange(k), metric).run(
        plan.stopping, plan.seed
    )
    result = result._replace(positions=large[result.positions])
    if len(points) == data.distinct:
        return result
    return _Swapper(data.points, data.weights, result.positions, metric).run(plan.stopping, None)


class _Swapper:
    def __init__(self, points: Floats, weights: Floats, medoids: Ints, metric: Metric) -> None:
        self.points, self.weights, self.metric = points, weights, metric
        self._adopt(medoids.astype(np.intp))

    def _adopt(self, medoids: Ints) -> None:
        self.medoids = medoids
        self.near = nearest_medoids(self.points, self.points[medoids], self.metric)
        self.cost = float((self.weights * self.near[1]).sum())

    def run(self, stopping: Stopping, seed: int | None) -> Medoids:
        """Swaps until no candidate gains: any point, or without a seed the medoids' neighbours."""
        n_iter = idle = 0
        while True:
            n_iter += 1
            candidates = self._neighbors() if seed is None else self._shuffled(seed)
            if seed is None:
                idle = 0
            for group in blocks(len(candidates), _GROUP):
                if stopping.out_of_time():
                    return Medoids(self.medoids, self.cost, n_iter, "time_limit")
                gained = self._try(candidates[group])
                idle = 0 if gained else idle + group.stop - group.start
                if idle >= len(candidates):
                    return Medoids(self.medoids, self.cost, n_iter, "no_change")
            if n_iter >= stopping.max_iter:
                return Medoids(self.medoids, self.cost, n_iter, "max_iter")

    def _shuffled(self, seed: int) -> Ints:
        return np.random.default_rng(seed).permutation(np.flatnonzero(self.weights))

    def _neighbors(self) -> Ints:
        labels, first, _ = self.near
        found = []
        for c in range(len(self.medoids)):
            members = np.flatnonzero((labels == c) & (self.weights > 0))
            if len(members) > _NEIGHBORS:
                members = members[np.argpartition(first[members], _NEIGHBORS)[:_NEIGHBORS]]
            found.append(np.sort(members))
        return np.concatenate(found)

    def _try(self, candidates: Ints) -> bool:
        """Makes the best swap of a medoid for one of these points, if it gains."""
        k = len(self.medoids)
        padded = self.points[np.resize(candidates, _GROUP)].reshape(
            -1, DOUBLES, self.points.shape[1]
        )
        tiles = padded.transpose(0, 2, 1).copy()
        kinds = self.metric == "manhattan", self.metric == "cosine"

        def part(rows: slice) -> Floats:
            changes = np.zeros((len(tiles), k, DOUBLES))
            near = tuple(column[rows] for column in self.near)
            _add_changes(self.points[rows], self.weights[rows], near, tiles, kinds, changes)
            return changes

        changes = np.sum(parallel_map(part, blocks(len(self.points), 2048)), axis=0)
        tile, leaving, lane = np.unravel_index(changes.argmin(), changes.shape)
        if not changes[tile, leaving, lane] < -1e-12 * self.cost:
            return False
        self.medoids[leaving] = candidates[(tile * DOUBLES + lane) % len(candidates)]
        self._adopt(self.medoids)
        return True


@lean_kernel
def _add_changes(
    points: Floats,
    weights: Floats,
    near: tuple[Ints | Floats, ...],
    tiles: Floats,
    kinds: tuple[bool, bool],
    changes: Floats,
) -> None:
    """Fills `changes` (tiles, k, DOUBLES): the cost of each swap of a medoid for a candidate.

    A row nearer to the candidate gains whichever medoid leaves. Only a row of the leaving medoid
    can lose, so one pass over the rows prices all k swaps.
    """
    labels, first, second = near
    manhattan, cosine = kinds
    for t in range(len(tiles)):
        tile, change, shared = tiles[t], changes[t], splat(0.0)
        for i in range(len(points)):
            distance = tile_distance(tile, points, i, manhattan)
            if cosine:
                distance = distance * splat(0.5)
            elif not manhattan:
                distance = sqrt(distance)
            weight, own, other = splat(weights[i]), splat(first[i]), splat(second[i])
            kept = if_less(distance, own, distance, own)
            shared = fma(weight, kept - own, shared)
            loss = if_less(distance, other, distance, other) - kept
            store(change, labels[i] * DOUBLES, fma(weight, loss, load(change, labels[i] * DOUBLES)))
        for c in range(len(change)):
            store(change, c * DOUBLES, load(change, c * DOUBLES) + shared)
