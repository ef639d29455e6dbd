"""Local search on a few thousand weighted points: restarts, and swap moves after them."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.descent import StepLimits
from segmentry.cluster.fit import Stopping
from segmentry.cluster.perturbations import Perturbation
from segmentry.cluster.quick import Moves, QuickFits, restarts
from segmentry.cluster.rng import derive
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
        self.points, self.weights, self.k = points, weights, k
        self.stopping, self.plain = stopping, plain
        self._heavy = points.size * k > _WORTH_SHARING
        self._fits = QuickFits(points, weights)

    def runs(self, starts: Sequence[Floats], floor: float = 0.0) -> list[Attempt]:
        def batch(span: slice) -> list[Attempt]:
            stay = np.array([[Perturbation(self.k, 0)] * (span.stop - span.start)], np.intp)
            return self._make(Moves(stay, np.array([starts[span]])), floor)

        return self._share(batch, len(starts))

    def restarts(self, count: int, seed: int, init: str = "k-means++") -> list[Attempt]:
        """`count` runs from fresh starts, or as many as there is time for, but at least one."""
        points, weights, k = self.points, self.weights, self.k
        if init == "random":
            return self.runs(list(points[forgy(weights, k, count, np.random.default_rng(seed))]))

        def batch(span: slice) -> list[Attempt]:
            return self._make(Moves(restarts(k, span.stop - span.start, seed + span.start)))

        return self._share(batch, count)

    def swaps(
        self, best: Attempt, patience: int, seed: int, most: float = math.inf
    ) -> list[Attempt]:
        """Rounds of moves from the best centres so far, until `patience` in a row gain nothing.

        No round is begun after `most` moves have been made.
        """
        k, n = self.k, len(self.points)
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
        turns = np.array([Perturbation(*move[:3], follows=True) for move in moves], np.intp)
        attempts: list[Attempt] = []
        last = math.ceil(min(most, sys.maxsize) / len(moves)) * len(moves)
        enough, round_began_at = patience * len(moves), best.wcss
        while k > 1 and len(attempts) < min(enough, most) and not self.stopping.out_of_time():
            done = len(attempts)
            # All the moves that are sure to be needed, unless that would take long.
            count = 1 if self._heavy else min(enough, last) - done
            chain = turns[np.arange(done, done + count) % len(moves)]
            chain[:, Perturbation._fields.index("seed")] = derive(seed, "swap") + done
            for attempt in self._make(
                Moves(chain[None], best.centers[None, None], None, best.wcss, polish)
            ):
                attempts.append(attempt)
                best = attempt if attempt.wcss < best.wcss else best
                if len(attempts) % len(moves) == 0:
                    if best.wcss < round_began_at * (1 - _GAIN):
                        enough = len(attempts) + patience * len(moves)
                    round_began_at = best.wcss
        return attempts

    def _share(self, work: Callable[[slice], list[Attempt]], count: int) -> list[Attempt]:
        """Makes `count` runs in batches. Those after the first are skipped once time is up."""
        jobs = blocks(count, 1 if self._heavy else 10)

        def timely(at: int) -> list[Attempt]:
            return [] if at and self.stopping.out_of_time() else work(jobs[at])

        each = parallel_map if self._heavy else map
        return [attempt for made in each(timely, range(len(jobs))) for attempt in made]

    def _make(self, moves: Moves, floor: float = 0.0) -> list[Attempt]:
        ends = self._fits.descend(moves, StepLimits(self.stopping.max_iter, floor, not self.plain))
        figures = ends.wcss[0].tolist(), ends.steps[0].tolist()
        return list(map(Attempt, ends.start[0], ends.centers[0], *figures))


def best_of(attempts: list[Attempt]) -> Attempt:
    return min(attempts, key=lambda attempt: attempt.wcss)
