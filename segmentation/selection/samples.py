"""Samples of rows that cover every cluster."""

from dataclasses import dataclass, replace

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import kernel
from segmentry.cluster.prepared import Prepared
from segmentry.selection.jitter import jittered
from segmentry.selection.partition import Partition


@dataclass(frozen=True)
class StratifiedSample:
    """Rows grouped by cluster: cluster c owns rows[bounds[c]:bounds[c + 1]] of its sizes[c]."""

    rows: Floats
    bounds: Ints
    sizes: Floats

    @property
    def taken(self) -> Ints:
        return np.diff(self.bounds)

    @property
    def row_weights(self) -> Floats:
        """How many of the data's rows each sampled row stands for."""
        return np.repeat(self.sizes / self.taken, self.taken)

    def split(self, values: Floats) -> list[Floats]:
        """Divides values, one a sampled row, by cluster."""
        return np.split(values, self.bounds[1:-1])


class SharedSamples:
    """Systematic samples of the points, which do not depend on any clustering.

    Every K and every seed is measured on the same rows, so that sampling favours none of them.
    """

    def __init__(self, data: Prepared) -> None:
        self.data = data
        self._positions: dict[int, Ints] = {}
        self._jittered: dict[int, Floats] = {}

    def positions(self, size: int) -> Ints:
        """The positions among the points of `size` sampled rows, or of all rows if fewer."""
        n = len(self.data.inverse)
        if (size := min(size, n)) not in self._positions:
            together = np.zeros(len(self.data.points), np.int32)
            self._positions[size] = _steps(self.data.weights, together, np.array([n]), [size], 0.5)
        return self._positions[size]

    def rows(self, size: int) -> Floats:
        return self.data.points[self.positions(size)]

    def jittered_rows(self, size: int) -> Floats:
        """`rows`, with jitter on repeated values."""
        if (size := len(self.positions(size))) not in self._jittered:
            self._jittered[size] = jittered(self.rows(size))
        return self._jittered[size]

    def labels(self, clusters: Partition, size: int) -> Ints | None:
        """The labels of `rows`, or None if a cluster has too few of them to be judged."""
        labels = clusters.labels[self.positions(size)]
        taken = np.bincount(labels, minlength=len(clusters.sizes))
        return labels if (taken >= _least(clusters, size)).all() else None

    def jittered_sample(self, clusters: Partition, size: int) -> StratifiedSample:
        labels = self.labels(clusters, size)
        if labels is None:
            own = covering_sample(clusters, size)
            return replace(own, rows=jittered(own.rows))
        return grouped(self.jittered_rows(size), labels, clusters.sizes)


def grouped(rows: Floats, labels: Ints, sizes: Floats) -> StratifiedSample:
    bounds = np.append(0, np.bincount(labels).cumsum())
    return StratifiedSample(rows[labels.argsort(kind="stable")], bounds, sizes)


def covering_sample(clusters: Partition, size: int, offset: float = 0.5) -> StratifiedSample:
    """Every row if there are at most `size`; otherwise about `size`, at even steps in each cluster.

    `offset`, from 0 to 1, is where in a step the row is taken.
    """
    sizes = clusters.sizes
    wanted = np.maximum(np.round(sizes * size / sizes.sum()), _least(clusters, size))
    taken = np.minimum(wanted, sizes).astype(np.int64)
    chosen = _steps(clusters.weights, clusters.labels, sizes, taken.tolist(), offset)
    return StratifiedSample(clusters.points[chosen], np.append(0, taken.cumsum()), sizes)


def _least(clusters: Partition, size: int) -> Floats:
    """The fewest rows to take from each cluster, so that even a tiny one is measured."""
    return np.minimum(clusters.sizes, max(2, size // (4 * len(clusters.sizes))))


def _steps(weights: Floats, labels: Ints, sizes: Floats, taken: list[int], offset: float) -> Ints:
    bounds, steps = np.cumsum([0, *taken]), sizes / taken
    chosen = np.zeros(bounds[-1], np.int64)
    labels = labels.astype(np.int32, copy=False)
    _step_through(weights, labels, steps, offset * steps, bounds[:-1].copy(), bounds[1:], chosen)
    return chosen


@kernel
def _step_through(
    weights: Floats, labels: Ints, steps: Floats, ahead: Floats, at: Ints, ends: Ints, chosen: Ints
) -> None:
    """Fills chosen[at[c]:ends[c]] with the point under every steps[c]-th unit of c's weight.

    The first such unit is `ahead[c]` from the start. `ahead` and `at` are used up.
    """
    for i in range(len(labels)):
        c = np.uintp(labels[i])
        ahead[c] -= weights[i]
        while ahead[c] < 0 and at[c] < ends[c]:
            chosen[at[c]] = i
            at[c] += 1
            ahead[c] += steps[c]
