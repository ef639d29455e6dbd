"""Silhouettes (Rousseeuw 1987, doi:10.1016/0377-0427(87)90125-7), with no n-by-n matrix."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import as_count, as_seed
from segmentry.cluster.compiling import lean_kernel
from segmentry.cluster.lanes import DOUBLES, element, fma, load, splat, sqrt, store
from segmentry.cluster.threads import blocks, parallel_map
from segmentry.selection.partition import Partition, Sample, labelled

BLOCK = 256
EXACT_ROWS = 8_000  # With up to four columns.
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
    clusters = labelled(X, labels)
    size = len(clusters.labels) if sample_size is None else as_count(sample_size, "sample_size", 2)
    offset = np.random.default_rng(as_seed(random_state)).random()
    return silhouettes(clusters.sample(size, offset)).mean


def affordable_sample(clusters: Partition) -> Sample:
    """All rows while their silhouettes are cheap, and a sample beyond that."""
    rows = int(clusters.sizes.sum())
    cheap = max(SAMPLE_ROWS // 2, EXACT_ROWS / math.sqrt(max(1, clusters.means.shape[1] / 4)))
    return clusters.sample(rows if rows <= cheap else min(SAMPLE_ROWS, int(cheap)))


def silhouettes(sample: Sample) -> Silhouettes:
    """Scores the rows of a sample of two or more clusters against each other."""
    n, d = sample.rows.shape
    owners = np.repeat(np.arange(len(sample.sizes)), sample.taken)
    own, other = np.empty(n), np.full(n, np.inf)

    def measure(part: slice) -> None:
        tile = np.zeros((d + 1, DOUBLES))
        _mean_distances(
            sample.rows, sample.bounds, owners[part], part.start, own[part], other[part], tile
        )

    parallel_map(measure, blocks(n, BLOCK))
    with np.errstate(invalid="ignore"):  # A row that is alone in its cluster scores 0.
        values = np.nan_to_num((other - own) / np.maximum(other, own))
    by_cluster = sample.split(values)
    shares, unseen = sample.sizes / sample.sizes.sum(), 1 - sample.taken / sample.sizes
    variance = sum(
        shares[c] ** 2 * unseen[c] * by_cluster[c].var(ddof=1) / sample.taken[c]
        for c in np.flatnonzero(unseen)
    )
    mean = math.fsum(values * sample.row_weights) / sample.sizes.sum()
    return Silhouettes(float(mean), math.sqrt(variance), by_cluster)


@lean_kernel
def _mean_distances(
    rows: Floats, bounds: Ints, owners: Ints, start: int, own: Floats, other: Floats, tile: Floats
) -> None:
    """Mean distances from rows[start:start + m], which are in clusters owners (m,), to rows (n, d).

    Fills own (m,), to the rest of a row's cluster, and lowers other (m,) to the nearest other
    cluster's. Each lane holds one row and sums in row order. tile (d + 1, DOUBLES) is scratch.
    """
    d = rows.shape[1]
    for first in range(0, len(own), DOUBLES):
        count = min(DOUBLES, len(own) - first)
        for i in range(count):
            for f in range(d):
                tile[f, i] = rows[start + first + i, f]
        for c in range(len(bounds) - 1):
            total = splat(0.0)
            for j in range(bounds[c], bounds[c + 1]):
                squared = splat(0.0)
                for f in range(d):
                    step = load(tile, f * DOUBLES) - splat(element(rows, j * d + f))
                    squared = fma(step, step, squared)
                total = total + sqrt(squared)
            store(tile, d * DOUBLES, total)
            size = bounds[c + 1] - bounds[c]
            for i in range(count):
                if owners[first + i] == c:
                    own[first + i] = tile[d, i] / (size - 1)
                elif tile[d, i] / size < other[first + i]:
                    other[first + i] = tile[d, i] / size
