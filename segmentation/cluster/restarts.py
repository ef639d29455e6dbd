"""Many quick fits of a few thousand weighted points: restarts, and swap moves after them."""

from typing import Any, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.chance import derive
from segmentry.cluster.compiling import lean_kernel
from segmentry.cluster.fit import Stopping
from segmentry.cluster.iteration import converge
from segmentry.cluster.lanes import DOUBLES
from segmentry.cluster.nearest import fill_nearest, squared_distance, sum_of_squares
from segmentry.cluster.rows import Rows, weighted_rows
from segmentry.cluster.seeding import add_centers, forgy, new_urn, plus_plus
from segmentry.cluster.state import new_scratch, new_state

_DEEPEST_BREATH = 5
_BREATH_STEPS = 8


class SmallFit(NamedTuple):
    centers: Floats
    labels: Ints
    wcss: float


class Attempt(NamedTuple):
    """One Lloyd run."""

    wcss: float
    start: Floats
    centers: Floats
    converged: bool


class Bench:
    """The memory that the attempts at one K share. For one thread at a time."""

    def __init__(self, rows: Rows, k: int, stopping: Stopping) -> None:
        self.rows, self.k, self.stopping = rows, k, stopping
        self.state = new_state(rows, k + _DEEPEST_BREATH)
        self.scratch = new_scratch(self.state, self.state.sums)
        self.urn = new_urn(rows.points, rows.weights)

    def run(self, start: Floats) -> Attempt:
        rows, state = self.rows, self.state
        state.centers[: self.k] = start
        converged = converge(rows, state, self.scratch, self.k, self.stopping.max_iter)
        wcss = sum_of_squares(rows.points, rows.weights, state.centers, state.labels)
        return Attempt(wcss, start, state.centers[: self.k].copy(), converged)

    def seed(self, seed: int, init: str = "k-means++") -> Floats:
        if init == "random":
            return forgy(self.rows.points, self.rows.weights, self.k, seed)
        return plus_plus(self.urn, self.rows.points, self.k, seed)

    def restarts(self, count: int, seed: int, init: str = "k-means++") -> list[Attempt]:
        """Up to `count` runs from fresh starts, and at least one."""
        attempts: list[Attempt] = []
        while len(attempts) < count and not (attempts and self.stopping.out_of_time()):
            attempts.append(self.run(self.seed(derive(seed, len(attempts)), init)))
        return attempts

    def swaps(self, best: Attempt, patience: int, seed: int) -> list[Attempt]:
        """Runs from swaps of the best centres so far, until `patience` in a row gain nothing."""
        attempts: list[Attempt] = []
        deepest = min(_DEEPEST_BREATH, self.k // 2, len(self.rows.points) - self.k)
        failures = 0
        while failures < patience and deepest > 0 and not self.stopping.out_of_time():
            depth = deepest - failures % deepest
            attempt = self.run(self._breathe(best.centers, depth, derive(seed, -1 - len(attempts))))
            attempts.append(attempt)
            failures = 0 if attempt.wcss < best.wcss * (1 - 1e-4) else failures + 1
            best = attempt if attempt.wcss < best.wcss else best
        return attempts

    def _breathe(self, centers: Floats, depth: int, seed: int) -> Floats:
        """Adds centres where the error is high, lets all settle, and drops the least useful.

        This is breathing k-means (Fritzke 2020, arXiv:2006.15666), with the new centres drawn by
        k-means++ so that no two tries are alike.
        """
        rows, state = self.rows, self.state
        n, d = rows.points.shape
        grown = state.centers[: self.k + depth]
        grown[: self.k] = centers
        add_centers(self.urn, rows.points, grown, self.k, seed, False)
        converge(rows, state, self.scratch, len(grown), _BREATH_STEPS)
        first, second = np.empty((2, n))
        tile = np.empty((d + 3, DOUBLES))
        fill_nearest(rows.points, grown, False, state.labels, first, second, tile)
        utility: Any = np.bincount(state.labels, rows.weights * (second - first), len(grown))
        _mark_useless(grown, utility, depth)
        return grown.compress(utility >= 0, axis=0)


def best_fit(
    points: Floats,
    weights: Floats,
    k: int,
    seed: int,
    n_init: int = 3,
    swaps: bool = False,
    start: Floats | None = None,
) -> SmallFit:
    """The best of `n_init` k-means++ runs, and of one from `start` if it is given.

    It runs on the calling thread, with no index. Weights may be zero, and with fewer than k
    weighted points some clusters stay empty.
    """
    bench = Bench(weighted_rows(points, weights), k, Stopping())
    attempts = bench.restarts(n_init, seed)
    if start is not None:
        attempts.append(bench.run(start))
    if swaps:
        attempts += bench.swaps(best_of(attempts), _DEEPEST_BREATH, seed)
    best = best_of(attempts)
    if best is not attempts[-1]:
        best = bench.run(best.centers)  # For its labels.
    return SmallFit(best.centers, bench.state.labels, best.wcss)


def refit(points: Floats, weights: Floats, centers: Floats) -> SmallFit:
    """Lloyd from these centres, like `best_fit`."""
    return best_fit(points, weights, len(centers), 0, n_init=0, start=centers)


def best_of(attempts: list[Attempt]) -> Attempt:
    return min(attempts, key=lambda attempt: attempt.wcss)


@lean_kernel
def _mark_useless(centers: Floats, utility: Floats, count: int) -> None:
    """Sets the `count` lowest utilities to -1.

    Two close centres each look useless while the other stays, so a marked centre's nearest
    neighbour is spared.
    """
    for _ in range(count):
        useless, neighbor, gap = -1, -1, np.inf
        for c in range(len(centers)):
            if utility[c] >= 0 and (useless < 0 or utility[c] < utility[useless]):
                useless = c
        utility[useless] = -1
        for c in range(len(centers)):
            distance = squared_distance(centers, c, centers, useless)
            if utility[c] >= 0 and distance < gap:
                neighbor, gap = c, distance
        utility[neighbor] = np.inf
