"""Whether two segments are separate groups, or two sides of a cut through one."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.products import product, scatter
from segmentry.selection.partition import Partition
from segmentry.selection.samples import SharedSamples, StratifiedSample
from segmentry.selection.valley import valley_score

# Cutting a flat distribution in two puts the halves' means this many summed standard deviations
# apart. A distribution with a peak gives less.
FLAT_CUT = np.sqrt(3)
# However many rows there are, a pair must also beat what the geometry of a cut can add: hexagonal
# cells reach 1.9, and pieces of rings and shells about 2.1.
ANY_CELL, ANY_CURVE = 2.0, 2.2
APART, APART_ON_A_CURVE, CLEARLY_APART = 2.0, 3.5, 4.0
SEGMENT_ROWS = 400


@dataclass(frozen=True)
class Separation:
    """The evidence, in standard errors, that each segment is apart from its closest neighbours."""

    links: Floats  # The k - 1 scores on the segments' minimum spanning tree.
    typical_distance: float  # Their median by the distance test alone, at its strictest.

    def groups(self, least: float) -> int:
        """How many groups remain when segments that score under `least` are joined."""
        return 1 + int((self.links >= least).sum())

    def convincing(self, curved: bool) -> bool:
        """Whether no pair looks like a cut, most are apart, and all together are clearly so.

        A straight line between pieces of a curved shape leaves the shape and finds a false valley,
        so there most pairs must be well apart by distance.
        """
        if len(self.links) == 0:
            return False
        return bool(
            self.links.min() >= 0
            and np.median(self.links) >= APART
            and (not curved or self.typical_distance >= APART_ON_A_CURVE)
            and self.links.sum() >= CLEARLY_APART * np.sqrt(len(self.links))
        )


def separation_sample(samples: SharedSamples, clusters: Partition) -> StratifiedSample:
    """Enough jittered rows of every segment to show a valley between two."""
    return samples.jittered_sample(clusters, SEGMENT_ROWS * max(10, len(clusters.sizes)))


def separation(sample: StratifiedSample) -> Separation:
    """Scores each pair by the better of two tests along the line between their means.

    Distance against spread works on few rows and in many columns. A valley in the density needs
    more rows, but it also finds groups that overlap.
    """
    if len(sample.sizes) == 1:
        return Separation(np.empty(0), 0.0)
    means, members = _whitened(sample)
    ratios, errors = _distance_ratios(means, members)
    distances, strict = (_distance_scores(ratios, errors, least) for least in (ANY_CELL, ANY_CURVE))
    weights = sample.sizes / sample.taken

    def better(i: int, j: int) -> float:
        if distances[i, j] >= CLEARLY_APART:
            return float(distances[i, j])
        valley = valley_score(means[j] - means[i], members[i], members[j], weights[[i, j]])
        return max(float(distances[i, j]), valley)

    typical = np.median(_spanning_links(strict, strict.item))
    return Separation(_spanning_links(distances, better), float(typical))


def _spanning_links(floors: Floats, score: Callable[[int, int], float]) -> Floats:
    """The scores on the minimum spanning tree, by Kruskal's algorithm.

    No score is under its floor, so only a pair whose floor comes up in time needs scoring.
    """
    group, links = np.arange(len(floors)), list[float]()
    waiting = sorted(
        (floors.item(i, j), False, i, j) for i, j in combinations(range(len(group)), 2)
    )
    while len(links) < len(group) - 1:
        value, scored, i, j = heapq.heappop(waiting)
        if group[i] == group[j]:
            continue
        if scored:
            links.append(value)
            group[group == group[j]] = group[i]
        else:
            heapq.heappush(waiting, (score(i, j), True, i, j))
    return np.array(links)


def _whitened(sample: StratifiedSample) -> tuple[Floats, list[Floats]]:
    """Means, and members' offsets from them, in units that make the average segment round."""
    means = np.add.reduceat(sample.rows, sample.bounds[:-1]) / sample.taken[:, None]
    offsets = sample.rows - np.repeat(means, sample.taken, axis=0)
    n, d = offsets.shape
    covariance = scatter(offsets, np.full(n, 1 / n))
    # With few rows a column, the thinnest axes are thin by chance and must not be stretched.
    covariance += np.eye(d) * (4 * covariance.trace() / n or 1.0)
    turn = np.linalg.inv(np.linalg.cholesky(covariance)).T
    return (means - means[0]) @ turn, sample.split(product(offsets, turn))


def _distance_ratios(means: Floats, members: list[Floats]) -> tuple[Floats, Floats]:
    """Each pair's distance over its summed deviations along it, and that ratio's relative error."""
    counts = np.array([len(offsets) for offsets in members])
    spread, squared = np.empty((2, len(means), len(means)))
    noise = np.empty(len(means))
    with np.errstate(divide="ignore", invalid="ignore"):
        for c, offsets in enumerate(members):
            lines = means - means[c]
            squared[c] = (lines**2).sum(axis=1)
            along = product(offsets, lines.T)
            spread[c] = np.sqrt(np.einsum("ij,ij->j", along, along) / (counts[c] - 1))
            # A mean is off by chance, which lengthens every line from it; much so in many columns.
            noise[c] = (offsets**2).sum() / (counts[c] - 1) / counts[c]
        ratios = (squared - noise - noise[:, None]) / (spread + spread.T)
        # Two or three outliers can lie close together by chance, so two rows of each go uncounted.
        doubt = 1 / np.maximum(counts - 2, 0)
        return ratios, 0.45 * np.sqrt(doubt + doubt[:, None])


def _distance_scores(ratios: Floats, errors: Floats, least: float) -> Floats:
    """Standard errors above a flat cut, held under APART until the ratio reaches `least`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.minimum(
            np.log(ratios / FLAT_CUT) / errors, APART + np.log(ratios / least) / errors
        )
    return np.where(np.isnan(scores), -np.inf, scores)
