"""Whether segments survive resampling (Hennig 2007, doi:10.1016/j.csda.2006.11.025)."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.nearest import nearest, nearest_two
from segmentry.cluster.prepared import Prepared
from segmentry.cluster.quick import QuickFit, QuickFits
from segmentry.cluster.threads import parallel_map
from segmentry.selection.axes import principal_axes
from segmentry.selection.stability_bars import DISSOLVED, STABLE

ROUND, MOST_ROUNDS = 16, 4
RIVALS = 12
FEW_POINTS = 2_000  # A resample of no more has optima of its own, and gets a restart as well.
# Known optima have seen the rows, so a refit from one wins by about this times k / n of WCSS even
# on noise. Discounting that brings stability close to what full searches from scratch give.
HEAD_START = 1.5
# Up to four columns, resamples are drawn on cells. Larger ones would be too alike to outweigh the
# cells' own grain.
CELLS, ROWS_ON_CELLS = 1_024, 10_000
# Above that no small summary keeps a model's borders, so they are drawn from the rows themselves.
MOST_ROWS = 20_000
MOST_COLUMNS, FEW_VALUES = 24, 100_000  # Beyond both, refits use the leading principal axes.
SETTLED = 1e-5  # A refit ends at a squared shift of this share of the variance.


def stabilities(data: Prepared, models: Sequence[Floats]) -> list[Floats]:
    """For each model's centres, each segment's mean Jaccard overlap with its match in a refit.

    Resampling goes on until it is clear whether the weakest is STABLE, DISSOLVED or neither.
    """
    bootstrap = _Bootstrap(data, models)
    overlaps = [
        np.ones((1, 1)) if len(model) == 1 else np.empty((0, len(model))) for model in models
    ]
    doubtful = [m for m, model in enumerate(models) if len(model) > 1]
    for first in range(0, MOST_ROUNDS * ROUND, ROUND):
        if not doubtful:
            break
        tables = parallel_map(partial(bootstrap.crossings, doubtful), range(first, first + ROUND))
        for m, both in zip(doubtful, zip(*tables, strict=True), strict=True):
            overlaps[m] = np.vstack([overlaps[m], _best_overlaps(np.array(both))])
        doubtful = [m for m in doubtful if _near_a_bar(overlaps[m])]
    return [found.mean(axis=0) for found in overlaps]


def _best_overlaps(both: Floats) -> Floats:
    """(resamples, k) from their crossings; 0 for a segment that has no member in a resample."""
    either = both.sum(axis=2, keepdims=True) + both.sum(axis=1, keepdims=True) - both
    return np.asarray((both / np.where(either > 0, either, 1)).max(axis=2))


def _near_a_bar(overlaps: Floats) -> bool:
    mean, error = overlaps.mean(axis=0), overlaps.std(axis=0) / np.sqrt(len(overlaps))
    low, high = (mean - 2 * error).min(), (mean + 2 * error).min()
    return any(low <= bar <= high for bar in (STABLE, DISSOLVED))


class _Bootstrap:
    """Resamples of one data set, drawn as weights on its points or on a summary of them.

    The draws are the same for every K and take no seed, so two Ks, or two runs, differ by their
    segments and not by their luck. A full search on each resample would cost a sweep apiece, so
    the model's rival optima are found once, and each refit starts from the one that suits it best.
    """

    def __init__(self, data: Prepared, models: Sequence[Floats]) -> None:
        size, rows = (CELLS, ROWS_ON_CELLS) if data.has_cells else (2 * MOST_ROWS, MOST_ROWS)
        points, weights, _ = data.summary(size)
        self._rows = len(data.inverse)
        # Light points are thinned less, or a small distant group would drop out of the resamples.
        least = np.minimum(weights, min(2, rows / len(points)))
        expected = np.maximum(weights * min(1, rows / self._rows), least)
        counts = np.random.default_rng(0).poisson(expected, (MOST_ROUNDS * ROUND, len(points)))
        self._draws = counts * (weights / expected)
        self._labels = [nearest(points, centers) for centers in models]
        if points.shape[1] > MOST_COLUMNS and points.size > FEW_VALUES:
            mean = data.tree.mean[0]
            axes = principal_axes(points, weights, mean)[:, -MOST_COLUMNS:]
            points, *models = [(part - mean) @ axes for part in (points, *models)]
        self._points, self._floor = points, SETTLED * data.mean_variance * points.shape[1]
        self._starts = self._best_optima(weights, models)

    def crossings(self, wanted: list[int], draw: int) -> list[Floats]:
        """For each wanted model, the (k, k) weight that its segments share with a refit's."""
        drawn = np.flatnonzero(self._draws[draw])
        starts = [self._starts[m][draw] for m in wanted]
        if len(drawn) == 0:
            return [np.zeros((len(centers), len(centers))) for centers in starts]
        weights, tables = self._draws[draw, drawn], []
        refits = self._refits(self._points[drawn], weights, starts, draw)
        for m, refit in zip(wanted, refits, strict=True):
            k = len(refit.centers)
            both = np.bincount(self._labels[m][drawn] * k + refit.labels, weights, k * k)
            tables.append(np.asarray(both, float).reshape(k, k))
        return tables

    def _best_optima(self, weights: Floats, models: Sequence[Floats]) -> list[list[Floats]]:
        """For each model and resample, the centres with the lowest WCSS: its own, or a rival's."""
        ks = [len(centers) for centers in models]

        def optima(rival: int) -> list[tuple[Floats, Floats]]:
            fits = QuickFits(self._points, weights, max(ks), self._floor)
            found = fits.restarts(ks, 1, seed=-rival) if rival else fits.runs(models)
            return [(fit.centers, self._wcss(fit.centers)) for fit in found]

        best = []
        for field in zip(*parallel_map(optima, range(1 + RIVALS)), strict=True):
            centers, wcss = zip(*field, strict=True)
            best.append([centers[winner] for winner in np.argmin(wcss, axis=0)])
        return best

    def _wcss(self, centers: Floats) -> Floats:
        """In each resample. Not `@`, whose sums depend on the number of BLAS threads."""
        return np.asarray(np.einsum("ri,i->r", self._draws, nearest_two(self._points, centers)[1]))

    def _refits(
        self, points: Floats, weights: Floats, starts: list[Floats], seed: int
    ) -> list[QuickFit]:
        ks = [len(centers) for centers in starts]
        fits = QuickFits(points, weights, max(ks), self._floor)
        if len(points) > FEW_POINTS:
            return fits.runs(starts)
        return [
            warm if warm.wcss * (1 + HEAD_START * k / self._rows) < fresh.wcss else fresh
            for k, warm, fresh in zip(
                ks, fits.runs(starts), fits.restarts(ks, 1, seed), strict=True
            )
        ]
