"""Plain k-means fits of small sets of points, such as resamples, without building an index."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.iteration import StepLimits
from segmentry.cluster.perturbations import Perturbation, descend_from, new_workspace
from segmentry.cluster.rows import weighted_rows
from segmentry.cluster.threads import blocks, stop_if_abandoned

_MOST_STEPS = 300
# A kernel cannot be interrupted, so one call gets at most this many points * columns * centres.
_CALL_WORK = 4_000_000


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
        self._workspace = new_workspace(weighted_rows(points, weights), largest_k)
        self._limits = StepLimits(_MOST_STEPS, floor, True)

    def restarts(self, ks: Sequence[int], count: int, seed: int) -> list[QuickFit]:
        """At each K, the best of `count` runs from k-means++."""
        moves = [
            Perturbation(k, k, greedy=True, seed=((seed % 2**31) << 31) + k * count + at)
            for k in ks
            for at in range(count)
        ]
        fits = self._make(self._workspace.rows.points, moves)
        return [min((next(fits) for _ in range(count)), key=lambda fit: fit.wcss) for _ in ks]

    def runs(self, starts: Sequence[Floats]) -> list[QuickFit]:
        """One run from each set of centres."""
        moves, first = [], 0
        for start in starts:
            moves.append(Perturbation(len(start), 0, first=first))
            first += len(start)
        return list(self._make(np.concatenate(starts), moves))

    def _make(self, base: Floats, moves: list[Perturbation]) -> Iterator[QuickFit]:
        work = self._workspace.rows.points.size * max(moves).k
        for span in blocks(len(moves), 1 + _CALL_WORK // work):
            stop_if_abandoned()
            descents = descend_from(
                self._workspace, base, 0.0, moves[span], self._limits, labelled=True
            )
            for at, (move, wcss) in enumerate(
                zip(moves[span], descents.wcss.tolist(), strict=True)
            ):
                yield QuickFit(descents.centers[at, : move.k], descents.labels[at], wcss)


def quick_fit(points: Floats, k: int, seed: int = 0, restarts: int = 3) -> QuickFit:
    return QuickFits(points, np.ones(len(points)), k).restarts([k], restarts, seed)[0]
