"""Whether segments survive resampling (Hennig 2007, doi:10.1016/j.csda.2006.11.025)."""

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.nearest import nearest
from segmentry.cluster.prepared import Prepared
from segmentry.cluster.restarts import best_fit
from segmentry.cluster.threads import parallel_map
from segmentry.selection.stability_bars import DISSOLVED, STABLE

ROUND, MOST_ROUNDS = 16, 4
RESTARTS = 2
# The model has seen the rows, so a refit from it wins by about this times k / n of WCSS even on
# noise. Discounting that brings stability close to what full searches from scratch give.
HEAD_START = 1.5
SUMMARY_POINTS = 1_024
# Larger resamples would be too alike to outweigh the summary's own grain.
MOST_ROWS = 10_000


class Bootstrap:
    """Resamples of one data set, drawn as weights on a summary of it.

    The draws are the same for every K and take no seed, so two Ks, or two runs, differ by their
    segments and not by their luck.
    """

    def __init__(self, data: Prepared) -> None:
        # With many columns a summary is a sample and not a grid of cells, so it needs more points.
        more = 1 if data.tree else np.clip(64 / data.points.shape[1], 1, 4)
        summary = data.summary(int(SUMMARY_POINTS * more))
        self._points, self._rows = summary.points, len(data.inverse)
        weights = summary.weights
        # Light points are not thinned, or a small distant group would drop out of the resamples.
        expected = np.maximum(weights * min(1, MOST_ROWS / weights.sum()), np.minimum(weights, 2))
        draws = np.random.default_rng(0).poisson(expected, (MOST_ROUNDS * ROUND, len(weights)))
        self._counts = draws * (weights / expected)

    def stability(self, centers: Floats) -> Floats:
        """Each segment's mean Jaccard overlap with its best match in a refit.

        Resampling goes on until it is clear whether the weakest is STABLE, DISSOLVED or neither.
        """
        if len(centers) == 1:
            return np.ones(1)
        labels = nearest(self._points, centers)
        overlaps: list[Floats] = []
        for first in range(0, len(self._counts), ROUND):
            overlaps += parallel_map(
                lambda draw: self._overlaps(centers, labels, draw), range(first, first + ROUND)
            )
            mean = np.mean(overlaps, axis=0)
            error = np.std(overlaps, axis=0) / np.sqrt(len(overlaps))
            low, high = (mean - 2 * error).min(), (mean + 2 * error).min()
            if not any(low <= bar <= high for bar in (STABLE, DISSOLVED)):
                break
        return np.asarray(mean)

    def _overlaps(self, centers: Floats, labels: Ints, draw: int) -> Floats:
        """Overlaps in one resample; 0 for a segment that has no member in it."""
        k, drawn = len(centers), np.flatnonzero(self._counts[draw])
        if len(drawn) == 0:
            return np.zeros(k)
        points, counts = self._points[drawn], self._counts[draw, drawn]
        # Starting from the model as well keeps an unlucky restart from passing for instability.
        fresh = best_fit(points, counts, k, draw, n_init=RESTARTS)
        warm = best_fit(points, counts, k, draw, n_init=0, start=centers)
        found = (
            warm if warm.wcss * (1 + HEAD_START * k / self._rows) < fresh.wcss else fresh
        ).labels
        both = np.bincount(labels[drawn] * k + found, counts, k * k).reshape(k, k)
        either = both.sum(axis=1)[:, None] + both.sum(axis=0) - both
        return np.asarray((both / np.where(either > 0, either, 1)).max(axis=1))
