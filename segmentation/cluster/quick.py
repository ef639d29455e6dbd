"""Fits that are made by the hundred on small sets of points, such as resamples, with no index."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.iteration import Limits
from segmentry.cluster.perturbations import Move, new_tools, run_moves
from segmentry.cluster.rows import weighted_rows
from segmentry.cluster.threads import blocks, stop_if_abandoned

_MOST_STEPS = 300
_CALL_WORK = 4_000_000  # Points * columns * centres in one call of the kernel, which is deaf.


class QuickFit(NamedTuple):
    centers: Floats
    labels: Ints
    wcss: float


class QuickFits:
    """Fits of up to `largest_k` centres. The fit at one K does not depend on the others.

    A run also ends when its centres' squared shift is under `floor`. With fewer than k weighted
    points, some clusters stay empty.
    """

    def __init__(self, points: Floats, weights: Floats, largest_k: int, floor: float = 0.0) -> None:
        self._tools = new_tools(weighted_rows(points, weights), largest_k)
        self._limits = Limits(_MOST_STEPS, floor, True)

    def restarts(self, ks: Sequence[int], count: int, seed: int) -> list[QuickFit]:
        """At each K, the best of `count` runs from k-means++."""
        moves = [
            Move(k, k, greedy=True, seed=((seed % 2**31) << 31) + k * count + at)
            for k in ks
            for at in range(count)
        ]
        fits = self._make(self._tools.rows.points, moves)
        return [min((next(fits) for _ in range(count)), key=lambda fit: fit.wcss) for _ in ks]

    def runs(self, starts: Sequence[Floats]) -> list[QuickFit]:
        """One run from each set of centres."""
        moves, first = [], 0
        for start in starts:
            moves.append(Move(len(start), 0, first=first))
            first += len(start)
        return list(self._make(np.concatenate(starts), moves))

    def _make(self, base: Floats, moves: list[Move]) -> Iterator[QuickFit]:
        work = self._tools.rows.points.size * max(moves).k
        for span in blocks(len(moves), 1 + _CALL_WORK // work):
            stop_if_abandoned()
            log = run_moves(self._tools, base, 0.0, moves[span], self._limits, labelled=True)
            for at, (move, wcss) in enumerate(zip(moves[span], log.wcss.tolist(), strict=True)):
                yield QuickFit(log.centers[at, : move.k], log.labels[at], wcss)


def quick_fit(points: Floats, k: int, seed: int = 0, restarts: int = 3) -> QuickFit:
    return QuickFits(points, np.ones(len(points)), k).restarts([k], restarts, seed)[0]
