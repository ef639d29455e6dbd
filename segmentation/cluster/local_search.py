"""Local search on a few thousand weighted points: restarts, and swap moves after them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.fit import Stopping
from segmentry.cluster.iteration import StepLimits
from segmentry.cluster.perturbations import Perturbation, Workspace, descend_from, new_workspace
from segmentry.cluster.rng import derive
from segmentry.cluster.rows import weighted_rows
from segmentry.cluster.seeding import forgy
from segmentry.cluster.threads import blocks, parallel_map

_DEEPEST_BREATH = 5  # The most centres that a move of breathing k-means adds.
MANY_CENTERS = 32
_FEW_POINTS = 1024  # Below this, attempts are so cheap that more are made.
_POLISHED = 1.02  # Within this factor of the best, a run on small clusters gets Hartigan's moves.
_GAIN = 1e-4  # The least share of the WCSS that makes a round of swaps worth another.
_WORTH_SHARING = 200_000  # Points * columns * centres from which one run can occupy a thread.


class Attempt(NamedTuple):
    """One Lloyd run."""

    start: Floats
    centers: Floats
    wcss: float
    steps: int  # 0 if it was cut short.


class LocalSearch:
    """Attempts at one K on one set of points. `plain` ones are Lloyd's algorithm and no more."""

    def __init__(
        self, points: Floats, weights: Floats, k: int, stopping: Stopping, plain: bool
    ) -> None:
        self.rows, self.k = weighted_rows(points, weights), k
        self.stopping, self.plain = stopping, plain
        self._heavy = points.size * k > _WORTH_SHARING
        self._idle: list[Workspace] = []

    def runs(self, starts: Sequence[Floats], floor: float = 0.0) -> list[Attempt]:
        stay = [Perturbation(self.k, 0)]
        return self._share(lambda start: self._make(stay, start, math.inf, 0, floor), starts)

    def restarts(self, count: int, seed: int, init: str = "k-means++") -> list[Attempt]:
        """`count` runs from fresh starts, or as many as there is time for, but at least one."""
        points, weights, k = self.rows.points, self.rows.weights, self.k
        if init == "random":
            return self.runs([forgy(points, weights, k, seed + at) for at in range(count)])

        def batch(span: slice) -> list[Attempt]:
            moves = [Perturbation(k, k, greedy=True)] * (span.stop - span.start)
            return self._make(moves, np.zeros((k, points.shape[1])), math.inf, seed + span.start)

        return self._share(batch, blocks(count, 1 if self._heavy else 10))

    def swaps(
        self, best: Attempt, patience: int, seed: int, most: float = math.inf
    ) -> list[Attempt]:
        """Rounds of moves from the best centres so far, until `patience` in a row gain nothing.

        No move is begun after `most` have been made.
        """
        k, n = self.k, len(self.rows.points)
        breath, one = Perturbation(k, 0, min(k, _DEEPEST_BREATH)), Perturbation(k, 1)
        moves = [
            one,
            breath,
            Perturbation(k, 2),
            Perturbation(k, k),
            breath,
            one,
            Perturbation(k, 1, 1),
            breath,
        ]
        if k > MANY_CENTERS:  # A random centre is then seldom the misplaced one.
            moves = [breath, Perturbation(k, 0, 1), breath, Perturbation(k, 0, 2)]
        patience *= min(max(_FEW_POINTS // n, 1), 5)
        polish = _POLISHED if n < min(64 * k, _FEW_POINTS) and not self.plain else 0.0
        attempts: list[Attempt] = []
        failures = 0
        while k > 1 and failures < patience:
            before = best.wcss
            for span in blocks(len(moves), 1 if self._heavy else len(moves)):
                if len(attempts) >= most or self.stopping.out_of_time():
                    return attempts
                stream = derive(seed, "swap", len(attempts))
                made = self._make(moves[span], best.centers, best.wcss, stream, polish=polish)
                attempts, best = attempts + made, best_of([best, *made])
            failures = 0 if best.wcss < before * (1 - _GAIN) else failures + 1
        return attempts

    def _share(self, work: Callable[[Any], list[Attempt]], jobs: Sequence[Any]) -> list[Attempt]:
        """Jobs after the first are skipped once time is up."""

        def timely(at: int) -> list[Attempt]:
            return [] if at and self.stopping.out_of_time() else work(jobs[at])

        each = parallel_map if self._heavy else map
        return [attempt for made in each(timely, range(len(jobs))) for attempt in made]

    def _make(
        self,
        moves: Sequence[Perturbation],
        base: Floats,
        cost: float,
        seed: int,
        floor: float = 0.0,
        polish: float = 0.0,
    ) -> list[Attempt]:
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = new_workspace(self.rows, self.k + _DEEPEST_BREATH)
        seeded = [move._replace(seed=seed + at) for at, move in enumerate(moves)]
        limits = StepLimits(self.stopping.max_iter, floor, not self.plain)
        descents = descend_from(workspace, base, cost, np.array(seeded, np.intp), limits, polish)
        self._idle.append(workspace)
        return list(
            map(
                Attempt,
                descents.start,
                descents.centers,
                descents.wcss.tolist(),
                descents.steps.tolist(),
            )
        )


def best_of(attempts: list[Attempt]) -> Attempt:
    return min(attempts, key=lambda attempt: attempt.wcss)
