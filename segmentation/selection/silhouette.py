"""Silhouettes (Rousseeuw 1987, doi:10.1016/0377-0427(87)90125-7), exact or from samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Floats
from segmentry.cluster.checks import as_count, as_seed
from segmentry.selection.distance_sums import of_many_clusterings, of_one_clustering
from segmentry.selection.partition import Partition, labelled
from segmentry.selection.samples import SharedSamples, StratifiedSample, covering_sample, grouped

EXACT_ROWS = 10_000  # With up to four columns.
SAMPLE_ROWS = 4_000


@dataclass(frozen=True)
class Silhouettes:
    mean: float
    error: float  # The mean's standard error: 0 when every row was scored.
    by_cluster: list[Floats]  # The silhouettes of each cluster's scored rows.


def silhouette_score(
    X: ArrayLike, labels: ArrayLike, *, sample_size: int | None = None, random_state: int | None = 0
) -> float:
    """The mean silhouette: exact, or estimated from about `sample_size` rows of every cluster."""
    clusters = labelled(X, labels, canonical=True)
    size = len(clusters.labels) if sample_size is None else as_count(sample_size, "sample_size", 2)
    offset = np.random.default_rng(as_seed(random_state)).random()
    return silhouettes(covering_sample(clusters, size, offset)).mean


def silhouettes(sample: StratifiedSample) -> Silhouettes:
    """Scores the rows of a sample of two or more clusters against each other."""
    values = _widths(*of_one_clustering(sample.rows, sample.bounds))
    return _summarise(StratifiedSample(values, sample.bounds, sample.sizes))


def affordable_silhouettes(
    samples: SharedSamples, partitions: Sequence[Partition]
) -> list[Silhouettes]:
    """From all rows while that is cheap, and beyond that from a sample that covers each cluster."""
    n, d = len(samples.data.inverse), samples.data.points.shape[1]
    size = n if n <= _cheap_rows(d) else _sample_rows(d)
    labellings = [samples.labels(clusters, size) for clusters in partitions]
    covered = [labels for labels in labellings if labels is not None]
    widths = _widths(*of_many_clusterings(samples.rows(size), covered)) if covered else np.empty(0)
    shared = iter(widths)
    return [
        silhouettes(covering_sample(clusters, size))
        if labels is None
        else _summarise(grouped(next(shared), labels, clusters.sizes))
        for clusters, labels in zip(partitions, labellings, strict=True)
    ]


def _sample_rows(columns: int) -> int:
    return min(SAMPLE_ROWS, _cheap_rows(columns))


def _cheap_rows(columns: int) -> int:
    return max(SAMPLE_ROWS // 2, int(EXACT_ROWS / math.sqrt(max(1, columns / 4))))


def _widths(own: Floats, other: Floats) -> Floats:
    """0 where a row has copies in two clusters and nothing else, or sees no other cluster."""
    larger = np.maximum(other, own)
    usable = (larger > 0) & (larger < np.inf)
    return np.divide(other - own, larger, out=np.zeros(own.shape), where=usable)


def _summarise(widths: StratifiedSample) -> Silhouettes:
    values, taken, sizes = widths.rows, widths.taken, widths.sizes
    values[widths.bounds[:-1][taken == 1]] = 0  # Alone in its cluster.
    by_cluster = widths.split(values)
    shares, unseen = sizes / sizes.sum(), 1 - taken / sizes
    variance = sum(
        shares[c] ** 2 * unseen[c] * by_cluster[c].var(ddof=1) / taken[c]
        for c in np.flatnonzero(unseen)
    )
    mean = math.fsum((values * widths.row_weights).tolist()) / sizes.sum()
    # A sampled row counts twice: it is scored, and the others are scored against it.
    return Silhouettes(float(mean), 2 * math.sqrt(variance), by_cluster)
