"""Rows divided into clusters."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import as_floats, check_span
from segmentry.cluster.compiling import index, kernel
from segmentry.cluster.nearest import squared_distance
from segmentry.cluster.prepared import prepare
from segmentry.cluster.rows import bounds
from segmentry.errors import InputError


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


def partition(points: Floats, weights: Floats, labels: Ints) -> Partition:
    """Measures the clusters. Those that are empty are dropped, and the rest keep their order."""
    k, wide = int(labels.max()) + 1, labels.astype(np.int32)
    sizes, means, radii = np.zeros(k), np.zeros((k, points.shape[1])), np.zeros(k)
    wcss = _measure(points, weights, wide, sizes, means, radii)
    filled = sizes > 0
    if not filled.all():
        labels = (np.cumsum(filled, dtype=np.int32) - 1)[labels]
    return Partition(points, weights, labels, sizes[filled], means[filled], radii[filled], wcss)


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
    points: Floats, weights: Floats, labels: Ints, sizes: Floats, means: Floats, radii: Floats
) -> float:
    """Fills sizes (k,), means (k, d) and radii (k,), which start at 0, and returns the WCSS."""
    n, d = points.shape
    for i in range(n):
        own, weight = np.uintp(labels[i]), weights[i]
        sizes[own] += weight
        for j in range(d):
            means[own, j] += weight * points[i, j]
    for c in range(len(sizes)):
        for j in range(d):
            means[c, j] /= sizes[c]
    wcss = 0.0
    for i in range(n):
        squared = squared_distance(points, i, means, index(labels[i]))
        radii[np.uintp(labels[i])] += weights[i] * math.sqrt(squared)
        wcss += weights[i] * squared
    for c in range(len(sizes)):
        radii[c] /= sizes[c]
    return wcss
