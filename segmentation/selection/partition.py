"""Rows divided into clusters, and samples of them that cover every cluster."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import as_matrix
from segmentry.cluster.compiling import kernel
from segmentry.cluster.prepared import Prepared, prepare
from segmentry.errors import InputError


@dataclass(frozen=True)
class Sample:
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


@dataclass(frozen=True)
class Partition:
    """Weighted points in k clusters of which none is empty."""

    points: Floats
    weights: Floats
    labels: Ints
    sizes: Floats
    means: Floats
    radii: Floats  # Each cluster's mean distance to its mean.
    wcss: float

    def sample(self, size: int, offset: float = 0.5) -> Sample:
        """Every row if there are at most `size`; otherwise about `size` at even steps.

        Clusters are sampled in proportion, but a small one gets at least a quarter of an equal
        share, so that ten customers among a million still count. `offset`, from 0 to 1, is
        where in a step the row is taken.
        """
        least = max(2, size // (4 * len(self.sizes)))
        wanted = np.maximum(np.round(self.sizes * size / self.sizes.sum()), least)
        taken = np.minimum(wanted, self.sizes).astype(np.int64)
        bounds = np.concatenate([[0], np.cumsum(taken)])
        chosen = _step_through(self.weights, self.labels, self.sizes / taken, bounds, offset)
        return Sample(self.points[chosen], bounds, self.sizes)


def partition(points: Floats, weights: Floats, labels: Ints) -> Partition:
    """Measures the clusters. Those that are empty are dropped, and the rest keep their order."""
    labels = labels.astype(np.int32, copy=False)
    sizes, means, radii, wcss = _measure(points, weights, labels, int(labels.max()) + 1)
    filled = sizes > 0
    if not filled.all():
        labels = (np.cumsum(filled, dtype=np.int32) - 1)[labels]
    return Partition(points, weights, labels, sizes[filled], means[filled], radii[filled], wcss)


def plain_sample(data: Prepared, size: int) -> Sample:
    """A sample that no clustering has a hand in."""
    return partition(data.points, data.weights, np.zeros(len(data.points), np.int32)).sample(size)


def labelled(X: ArrayLike, labels: ArrayLike, *, canonical: bool = False) -> Partition:
    """The partition that a user's labels make, whatever their type, ready to be scored.

    A sample needs the rows in `canonical` order. Sums do not, but for their last digits.
    """
    import pandas as pd

    rows, names = as_matrix(X), np.asarray(labels)
    if names.shape not in {(len(rows),), (len(rows), 1)}:
        raise InputError(
            f"X has {len(rows):,} rows but the labels have shape {names.shape}. "
            "Pass one label a row."
        )
    if canonical:
        order = np.argsort(prepare(rows).inverse)
        rows, names = rows[order], names[order]
    codes, clusters = pd.factorize(names.ravel())
    if codes.min() < 0:
        raise InputError("Some labels are missing. Leave those rows out, or give them a label.")
    if not 2 <= len(clusters) < len(codes):
        raise InputError(
            f"The labels make {len(clusters):,} cluster(s) of {len(codes):,} rows. "
            "A score needs at least 2 clusters, and fewer clusters than rows."
        )
    return partition(rows, np.ones(len(rows)), codes)


@kernel
def _measure(
    points: Floats, weights: Floats, labels: Ints, k: int
) -> tuple[Floats, Floats, Floats, float]:
    """Sizes (k,), means (k, d), mean distances to the mean (k,) and WCSS, summed in row order."""
    n, d = points.shape
    sizes, means, radii = np.zeros(k), np.zeros((k, d)), np.zeros(k)
    for i in range(n):
        sizes[labels[i]] += weights[i]
        for f in range(d):
            means[labels[i], f] += weights[i] * points[i, f]
    for c in range(k):
        for f in range(d):
            means[c, f] /= sizes[c]
    wcss = 0.0
    for i in range(n):
        squared = 0.0
        for f in range(d):
            squared += (points[i, f] - means[labels[i], f]) ** 2
        radii[labels[i]] += weights[i] * np.sqrt(squared) / sizes[labels[i]]
        wcss += weights[i] * squared
    return sizes, means, radii, wcss


@kernel
def _step_through(
    weights: Floats, labels: Ints, steps: Floats, bounds: Ints, offset: float
) -> Ints:
    """Systematic sampling in each cluster: the point under every steps[c]-th unit of weight."""
    chosen = np.zeros(bounds[-1], np.int64)
    passed = np.zeros(len(steps))
    taken = np.zeros(len(steps), np.int64)
    for i in range(len(labels)):
        c = labels[i]
        passed[c] += weights[i]
        while bounds[c] + taken[c] < bounds[c + 1] and (taken[c] + offset) * steps[c] < passed[c]:
            chosen[bounds[c] + taken[c]] = i
            taken[c] += 1
    return chosen
