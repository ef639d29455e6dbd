"""Plain k-means fits of small sets of points, such as resamples, without building an index."""

from collections.abc import Sequence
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
    """Fits of up to `largest_k` centres, for one thread at a time.

    A run also ends when its centres' squared shift is under `floor`. With fewer than k weighted
    points, some clusters stay empty.
    """

    def __init__(self, points: Floats, weights: Floats, largest_k: int, floor: float = 0.0) -> None:
        self._workspace = new_workspace(weighted_rows(points, weights.copy()), largest_k)
        self._limits = StepLimits(_MOST_STEPS, floor, True)

    def reweigh(self, weights: Floats | Ints) -> None:
        """Gives the points other weights, which must have the same total."""
        workspace = self._workspace
        workspace.rows.weights[:] = workspace.pool.weights[: len(weights)] = weights
        workspace.state.labels[:], workspace.state.sums[:] = -1, 0

    def restarts(self, k: int, count: int, seed: int) -> list[QuickFit]:
        """`count` runs from k-means++."""
        moves = np.empty((count, len(Perturbation._fields)), np.intp)
        moves[:] = Perturbation(k, k, greedy=True, seed=((seed % 2**31) << 31) + k * count)
        moves[:, Perturbation._fields.index("seed")] += np.arange(count)
        return self._descend(self._workspace.rows.points, moves, k)

    def runs(self, starts: Sequence[Floats]) -> list[QuickFit]:
        """One run from each set of centres. All sets have the same size."""
        k = len(starts[0])
        moves = [Perturbation(k, 0, first=k * at) for at in range(len(starts))]
        return self._descend(np.concatenate(starts), np.array(moves, np.intp), k)

    def _descend(self, base: Floats, moves: Ints, k: int) -> list[QuickFit]:
        fits: list[QuickFit] = []
        for span in blocks(len(moves), 1 + _CALL_WORK // (self._workspace.rows.points.size * k)):
            stop_if_abandoned()
            ends = descend_from(
                self._workspace, base, 0.0, moves[span], self._limits, labelled=True
            )
            fits += map(QuickFit, ends.centers, ends.labels, ends.wcss.tolist())
        return fits


def best_fit(fits: list[QuickFit]) -> QuickFit:
    return min(fits, key=lambda fit: fit.wcss)


def quick_fit(points: Floats, k: int, seed: int = 0, restarts: int = 3) -> QuickFit:
    return best_fit(QuickFits(points, np.ones(len(points)), k).restarts(k, restarts, seed))
