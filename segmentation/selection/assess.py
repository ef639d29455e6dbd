"""How good the segments in use are, whether they were fitted today or weeks ago."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.prepared import prepare
from segmentry.selection.assumptions import FailedAssumption, findings
from segmentry.selection.partition import partition
from segmentry.selection.reasons import how_they_hold
from segmentry.selection.rule import Verdict, verdict_on
from segmentry.selection.samples import SharedSamples
from segmentry.selection.separation import separation, separation_sample
from segmentry.selection.silhouette import affordable_silhouettes
from segmentry.selection.stability import Bootstrap
from segmentry.selection.thresholds import DISSOLVED

QUANTILES = 40


@dataclass(frozen=True)
class Assessment:
    """One entry a centre. An empty segment has NaN and no quantiles, as a lone one's silhouette."""

    stability: Floats
    silhouette: Floats
    silhouette_quantiles: list[list[float]]  # Highest first.
    findings: list[FailedAssumption]
    are_apart: bool  # Whether no pair of segments looks like a cut through one group.
    sentence: str  # How well they survive resampling.

    def verdict(self, fresh: str) -> Verdict:
        """On these segments. `fresh` is the verdict on a fresh k-means fit of as many."""
        survives = bool(np.nanmin(self.stability) >= DISSOLVED)
        return verdict_on(fresh == "natural" and self.are_apart, survives)


def assess(
    X: ArrayLike,
    centers: Floats,
    labels: Ints,
    *,
    names: Sequence[str],
    algorithm: str = "kmeans",
    remembered: Floats | None = None,
) -> Assessment:
    """Measures the segments that `labels`, one a row of X, make.

    Resamples are refitted by `algorithm`. Segments that are carried on from an earlier run pass
    the stability `remembered` from then instead: today's refits would measure only their age.
    """
    data = prepare(X)
    samples = SharedSamples(data)
    point_labels = np.empty(data.distinct, labels.dtype)
    point_labels[data.inverse] = labels
    clusters = partition(data.points, data.weights, point_labels)
    filled = np.flatnonzero(np.bincount(point_labels))

    overlaps, silhouette = np.full((2, len(centers)), np.nan)
    if remembered is not None and np.isnan(remembered).all():
        remembered = None
    if remembered is None:
        overlaps[filled] = Bootstrap(data, algorithm).measure(centers[filled]).by_segment
    else:
        overlaps = remembered
    quantiles: list[list[float]] = [[] for _ in centers]
    if len(filled) > 1:
        by_cluster = affordable_silhouettes(samples, [clusters])[0].by_cluster
        for c, values in zip(filled, by_cluster, strict=True):
            silhouette[c] = values.mean()
            quantiles[c] = np.quantile(values, np.linspace(1, 0, QUANTILES)).tolist()
    sample = separation_sample(samples, clusters)
    apart = separation(sample)
    found = findings(samples, clusters, sample, apart, names)
    are_apart = apart.convincing(curved=False)
    sentence = how_they_hold(
        len(centers), np.nanmin(overlaps), algorithm=algorithm, is_remembered=remembered is not None
    )
    return Assessment(overlaps, silhouette, quantiles, found, are_apart, sentence)
