"""How good the segments in use are, whether they were fitted today or weeks ago."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.prepared import prepare
from segmentry.selection.assumptions import Finding, findings
from segmentry.selection.partition import partition
from segmentry.selection.samples import SharedSamples
from segmentry.selection.silhouette import affordable_silhouettes
from segmentry.selection.stability import stabilities

QUANTILES = 40


@dataclass(frozen=True)
class Assessment:
    """One entry a centre. An empty segment has NaN and no quantiles, as a lone one's silhouette."""

    stability: Floats
    silhouette: Floats
    silhouette_quantiles: list[list[float]]  # Highest first.
    findings: list[Finding]


def assess(
    X: ArrayLike, centers: Floats, labels: Ints, *, names: Sequence[str], stability: bool = True
) -> Assessment:
    """Measures the segments that `labels`, one a row of X, make. Stability left out is NaN."""
    data = prepare(X)
    samples = SharedSamples(data)
    point_labels = np.empty(data.distinct, labels.dtype)
    point_labels[data.inverse] = labels
    clusters = partition(data.points, data.weights, point_labels)
    filled = np.flatnonzero(np.bincount(point_labels))

    overlaps, silhouette = np.full((2, len(centers)), np.nan)
    if stability:
        overlaps[filled] = stabilities(data, [np.ascontiguousarray(centers[filled])])[0]
    quantiles: list[list[float]] = [[] for _ in centers]
    if len(filled) > 1:
        by_cluster = affordable_silhouettes(samples, [clusters])[0].by_cluster
        for c, values in zip(filled, by_cluster, strict=True):
            silhouette[c] = values.mean()
            quantiles[c] = np.quantile(values, np.linspace(1, 0, QUANTILES)).tolist()
    return Assessment(overlaps, silhouette, quantiles, findings(samples, clusters, names))
