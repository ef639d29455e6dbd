"""Rows divided into clusters."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import as_floats, check_span
from segmentry.cluster.compiling import index, kernel
from segmentry.cluster.nearest import squared_distance
from segmentry.cluster.order import order_rows
from segmentry.cluster.rows import bounds
from segmentry.cluster.simd import element
from segmentry.errors import InputError

_TURNS = 4  # Neighbours share a cluster. With a sum each, they need not wait for one another.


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


def partition(
    points: Floats, weights: Floats, labels: Ints, means: Floats | None = None
) -> Partition:
    """Measures the clusters. Those that are empty are dropped, and the rest keep their order.

    Their `means`, if they are known, save a pass over the points.
    """
    k, d, wide = int(labels.max()) + 1, points.shape[1], labels.astype(np.int32, copy=False)
    if means is None:
        sums = np.zeros((k, d + 1))
        _add_points(points, weights, wide, sums)
        means = sums[:, :d] / np.where(sums[:, d:] > 0, sums[:, d:], 1)
    spreads = np.zeros((_TURNS, k, 3))
    _add_distances(points, weights, wide, means, spreads)
    sizes, distances, squares = spreads.sum(axis=0).T
    filled = np.flatnonzero(sizes)
    if len(filled) < k:
        labels = (np.cumsum(sizes > 0, dtype=np.int32) - 1)[labels]
    sizes, wcss = sizes[filled], float(squares.sum())
    return Partition(points, weights, labels, sizes, means[filled], distances[filled] / sizes, wcss)


def labelled(X: ArrayLike, labels: ArrayLike, *, canonical: bool = False) -> Partition:
    """The partition that a user's labels make, whatever their type, ready to be scored.

    A sample needs the rows in `canonical` order. Sums do not, but for their last digits.
    """
    import pandas as pd

    rows, names = as_floats(X), np.asarray(labels)
    check_span(float(np.ptp(bounds(rows), axis=0).max()))
    if names.shape not in {(len(rows),), (len(rows), 1)}:
        raise InputError(
            f"X has {len(rows):,} rows but the labels have shape {names.shape}. "
            "Pass one label a row."
        )
    if canonical:
        order = np.argsort(order_rows(rows, None).inverse)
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
def _add_points(points: Floats, weights: Floats, labels: Ints, sums: Floats) -> None:
    """Adds each cluster's weighted points, and then their weight, to `sums` (k, d + 1)."""
    n, d = points.shape
    for i in range(n):
        own, weight = np.uintp(element(labels, i)), element(weights, i)
        for j in range(d):
            sums[own, j] += weight * element(points, i * d + j)
        sums[own, np.uintp(d)] += weight


@kernel
def _add_distances(
    points: Floats, weights: Floats, labels: Ints, means: Floats, sums: Floats
) -> None:
    """Adds to `sums` (turns, k, 3) each weight, times 1, the distance and the squared distance."""
    for i in range(len(points)):
        own, weight = index(element(labels, i)), element(weights, i)
        squared = squared_distance(points, i, means, own)
        three = sums[i & (_TURNS - 1), np.uintp(own)]
        three[0] += weight
        three[1] += weight * math.sqrt(squared)
        three[2] += weight * squared
