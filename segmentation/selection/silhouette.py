"""Silhouettes (Rousseeuw 1987, doi:10.1016/0377-0427(87)90125-7), with no n-by-n matrix."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import as_count, as_seed
from segmentry.cluster.compiling import lean_kernel
from segmentry.cluster.lanes import DOUBLES, element, fma, load, splat, sqrt, store, total
from segmentry.cluster.threads import parallel_map
from segmentry.selection.partition import Partition, Sample, labelled

TASK_PAIRS, MOST_TASKS = 500_000, 32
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
    return silhouettes(clusters.sample(size, offset)).mean


def affordable_sample(clusters: Partition) -> Sample:
    """All rows while their silhouettes are cheap, and a sample beyond that."""
    n, d = int(clusters.sizes.sum()), clusters.points.shape[1]
    return clusters.sample(n if n <= _cheap_rows(d) else sample_rows(d))


def sample_rows(columns: int) -> int:
    return min(SAMPLE_ROWS, _cheap_rows(columns))


def _cheap_rows(columns: int) -> int:
    return max(SAMPLE_ROWS // 2, int(EXACT_ROWS / math.sqrt(max(1, columns / 4))))


def silhouettes(sample: Sample) -> Silhouettes:
    """Scores the rows of a sample of two or more clusters against each other."""
    own, other = _mean_distances(sample)
    larger = np.maximum(other, own)
    values = np.divide(other - own, larger, out=np.zeros(len(own)), where=larger > 0)
    values[sample.bounds[:-1][sample.taken == 1]] = 0  # Alone in its cluster.
    by_cluster = sample.split(values)
    shares, unseen = sample.sizes / sample.sizes.sum(), 1 - sample.taken / sample.sizes
    variance = sum(
        shares[c] ** 2 * unseen[c] * by_cluster[c].var(ddof=1) / sample.taken[c]
        for c in np.flatnonzero(unseen)
    )
    mean = math.fsum(values * sample.row_weights) / sample.sizes.sum()
    # A sampled row counts twice: it is scored, and the others are scored against it.
    return Silhouettes(float(mean), 2 * math.sqrt(variance), by_cluster)


def _mean_distances(sample: Sample) -> tuple[Floats, Floats]:
    """Each row's mean distance to the rest of its cluster, and to the nearest other cluster.

    Each distance is computed once, when its earlier row's cluster has its turn, and serves both
    rows. A cluster's tiles are dealt to tasks whose number depends on the data alone.
    """
    rows, bounds = sample.rows, sample.bounds
    n, d = rows.shape
    own, other = np.zeros(n), np.full(n, np.inf)

    def task(c: int, tasks: int, turn: int) -> Floats:
        back, room = np.zeros(n), np.zeros((d + 3) * DOUBLES)
        skip = -room.ctypes.data % 64 // 8  # Loads that straddle cache lines cost nearly double.
        tile = room[skip : skip - DOUBLES].reshape(d + 2, DOUBLES)
        _sum_distances(rows, bounds[c:], turn, tasks, own, other, back, tile)
        return back

    for c, (start, stop) in enumerate(pairwise(bounds.tolist())):
        tasks = min(MOST_TASKS, 1 + (stop - start) * (n - start) // TASK_PAIRS)
        back = np.sum(parallel_map(partial(task, c, tasks), range(tasks)), axis=0)
        own[start:stop] = (own[start:stop] + back[start:stop]) / max(1, stop - start - 1)
        np.minimum(other[stop:], back[stop:] / (stop - start), out=other[stop:])
    return own, other


@lean_kernel
def _sum_distances(
    rows: Floats,
    bounds: Ints,
    turn: int,
    tasks: int,
    own: Floats,
    other: Floats,
    back: Floats,
    tile: Floats,
) -> None:
    """Measures from every `tasks`-th tile of the first cluster in `bounds` to later rows (n, d).

    For a tile's rows it sets own (n,) to the sum over the rest of their cluster, and lowers
    other (n,) to the mean over each later cluster. For later rows it adds the sum over the tile
    to back (n,). tile (d + 2, DOUBLES) is scratch, with a row of the data in each lane.
    """
    d = rows.shape[1]
    for first in range(bounds[0] + turn * DOUBLES, bounds[1], tasks * DOUBLES):
        count = min(DOUBLES, bounds[1] - first)
        for i in range(DOUBLES):
            tile[d, i] = i < count
            for f in range(d):
                tile[f, i] = rows[first + min(i, count - 1), f]
        used = load(tile, d * DOUBLES)
        for c in range(len(bounds) - 1):
            sums = splat(0.0)
            for j in range(max(first, bounds[c]), bounds[c + 1]):
                squared = splat(0.0)
                for f in range(d):
                    step = load(tile, f * DOUBLES) - splat(element(rows, j * d + f))
                    squared = fma(step, step, squared)
                distances = sqrt(squared) * used
                sums = sums + distances
                if j >= first + count:
                    back[j] += total(distances)
            store(tile, (d + 1) * DOUBLES, sums)
            for i in range(count):
                if c == 0:
                    own[first + i] = tile[d + 1, i]
                else:
                    mean = tile[d + 1, i] / (bounds[c + 1] - bounds[c])
                    other[first + i] = min(other[first + i], mean)
