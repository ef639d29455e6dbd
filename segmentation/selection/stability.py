"""Whether segments survive resampling (Hennig 2007, doi:10.1016/j.csda.2006.11.025).

Each resample draws as many rows as the data has, with replacement, and is clustered afresh. A
segment's stability is its mean Jaccard overlap with the cluster that matches it best.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.descent import StepLimits
from segmentry.cluster.nearest import nearest
from segmentry.cluster.perturbations import Perturbation
from segmentry.cluster.prepared import Prepared, prepare
from segmentry.cluster.products import product
from segmentry.cluster.quick import MOST_STEPS, Moves, QuickFits, restarts
from segmentry.cluster.threads import parallel_map
from segmentry.cluster.variants import fit_variant
from segmentry.selection.axes import principal_axes
from segmentry.selection.thresholds import DISSOLVED, STABLE

RESTARTS = 10
# Resamples are added in rounds, until every segment's mean has this standard error.
PRECISION, ROUND, MOST_RESAMPLES = 0.02, 24, 168
MANY_ROWS = 50_000  # Above this, a K that is only charted gets one round, and a larger error.
SURE = 3  # Standard errors from a threshold at which it is known early to be met or missed.
MANY_SEGMENTS = 12  # Above this K, refits are slow, and end once a segment has clearly dissolved.
# Up to four columns, neighbouring rows are merged into cells, about four rows to a cell. Coarser
# cells would hold Lloyd's algorithm back, and make segments seem less stable than they are.
ROWS_A_CELL, FEWEST_CELLS, MOST_CELLS = 4, 512, 4_096
# With more columns, the restarts run on a sample, and the best few go on to the resample itself.
MOST_ROWS, RESTART_ROWS, FINALISTS = 30_000, 2_048, 4
MOST_COLUMNS, FEW_VALUES = 24, 100_000  # Beyond both, refits use the leading principal axes.
SETTLED = 1e-5  # A refit ends at a squared shift of this share of the variance.


class Stability:
    """The stability of one set of segments, resampled no further than each question needs.

    Figures have two decimals, so that the one that is shown is the one that meets a threshold.
    """

    def __init__(self, k: int, batch: Callable[[int], Floats], most_resamples: int) -> None:
        """`batch(first)` gives the (ROUND, k) overlaps in the resamples from that one on."""
        self._batch, self._overlaps = batch, np.empty((0, k))
        self._most_resamples, self._is_finished = most_resamples, False
        self._reached: dict[float, bool] = {}

    def reaches(self, threshold: float) -> bool:
        """Whether every segment's stability is at least STABLE, or DISSOLVED."""
        while threshold not in self._reached:
            self._add_round()
        return self._reached[threshold]

    @property
    def by_segment(self) -> Floats:
        while not self._is_finished:
            self._add_round()
        # Rarely, later resamples just overturn an early answer. It stands, so that
        # the figure agrees with the K that was chosen on it.
        means = self._overlaps.mean(axis=0).round(2)
        for threshold, is_reached in self._reached.items():
            if is_reached:
                means = np.maximum(means, threshold)
            elif means.min() >= threshold:
                means[means.argmin()] = round(threshold - 0.01, 2)
        return np.asarray(means)

    @property
    def weakest(self) -> float:
        return float(self.by_segment.min())

    @property
    def error(self) -> float:
        """The standard error of `weakest`."""
        weakest = self.by_segment.argmin()
        return float(self._errors()[weakest])

    def _errors(self) -> Floats:
        return np.asarray(self._overlaps.std(axis=0, ddof=1) / np.sqrt(len(self._overlaps)))

    def _add_round(self) -> None:
        self._overlaps = np.vstack([self._overlaps, self._batch(len(self._overlaps))])
        (resamples, k), errors = self._overlaps.shape, self._errors()
        means = self._overlaps.mean(axis=0)
        low, high = (means - SURE * errors).min(), (means + SURE * errors).min()
        is_finished = (
            errors.max() <= PRECISION
            or resamples >= self._most_resamples
            or (k > MANY_SEGMENTS and high < DISSOLVED)
        )
        for threshold in STABLE, DISSOLVED:
            if is_finished or not low < threshold <= high:
                self._reached.setdefault(threshold, bool(means.min().round(2) >= threshold))
        self._is_finished = is_finished


class Bootstrap:
    """Resamples of one data set, as weights on its points, and their refits by one algorithm.

    The draws take no seed, so two Ks, or two runs, differ by their segments and not by chance.
    """

    def __init__(self, data: Prepared, algorithm: str = "kmeans") -> None:
        self._algorithm, self._rows = algorithm, len(data.inverse)
        if data.has_cells:
            size = min(max(self._rows // ROWS_A_CELL, FEWEST_CELLS), MOST_CELLS)
        else:
            size = MOST_ROWS
        if algorithm != "kmeans":  # Their fits cost ten to a hundred times as much.
            size = min(size, RESTART_ROWS)
        self._unreduced, self._weights, _ = data.summary(size)
        self._points = self._unreduced
        has_sample = not data.has_cells and len(self._points) > 2 * RESTART_ROWS
        self._sample = data.summary(RESTART_ROWS) if has_sample else None
        if self._points.shape[1] > MOST_COLUMNS and self._points.size > FEW_VALUES:
            mean = data.tree.mean[0]
            axes = principal_axes(self._points, self._weights, mean)[:, -MOST_COLUMNS:]
            self._points = product(self._points - mean, axes)
            if self._sample:
                self._sample = self._sample._replace(
                    points=product(self._sample.points - mean, axes)
                )
        self._floor = SETTLED * data.mean_variance * self._points.shape[1]
        self._fits = QuickFits(self._points, self._weights)
        self._sampled = self._sample and QuickFits(self._sample.points, self._sample.weights)
        self._draws: dict[int, Floats] = {}

    def measure(self, centers: Floats, *, is_wanted: bool = True) -> Stability:
        """Of the segments that these centres make. `is_wanted` if they may well be put to use."""
        most = MOST_RESAMPLES if is_wanted or self._rows <= MANY_ROWS else ROUND
        return Stability(len(centers), partial(self._overlaps, centers), most)

    def _overlaps(self, centers: Floats, first: int) -> Floats:
        """(ROUND, k): each segment's best Jaccard overlap in each resample, 0 if it is absent."""
        if (k := len(centers)) == 1:
            return np.ones((ROUND, 1))
        draws, labels = self._resamples(first), nearest(self._unreduced, centers)
        refit = self._kmeans_refits if self._algorithm == "kmeans" else self._variant_refits
        pairs = np.arange(ROUND)[:, None] * k * k + labels * k
        pairs += refit(draws, k, first)
        both = np.bincount(pairs.ravel(), draws.ravel(), ROUND * k * k).reshape(ROUND, k, k)
        either = both.sum(axis=2, keepdims=True) + both.sum(axis=1, keepdims=True) - both
        return np.asarray((both / np.maximum(either, 1)).max(axis=2))

    def _resamples(self, first: int) -> Floats:
        """(ROUND, points): how often each point is drawn."""

        def half(seed: int) -> Ints:
            shares = self._weights / self._weights.sum()
            return np.random.default_rng(seed).multinomial(self._rows, shares, ROUND // 2)

        if first not in self._draws:
            halves = parallel_map(half, [first, first + ROUND // 2])
            self._draws[first] = np.concatenate(halves, dtype=float)
        return self._draws[first]

    def _kmeans_refits(self, draws: Floats, k: int, first: int) -> Ints:
        """The points' labels in the best of RESTARTS runs on each resample."""
        seeds = (np.arange(first, first + ROUND) << 31) + k * RESTARTS
        moves = restarts(np.full(ROUND, k), RESTARTS, seeds)
        if not self._sampled:
            return self._fits.best(Moves(moves, None, draws), self._floor).labels
        starts = self._sampled.descend(
            Moves(moves), StepLimits(MOST_STEPS, 10 * self._floor)
        ).centers
        stay = np.full_like(moves, Perturbation(k, 0))
        ranks = self._fits.descend(Moves(stay, starts, draws), StepLimits(0)).wcss.argsort(axis=1)
        finalists = np.take_along_axis(starts, ranks[:, :FINALISTS, None, None], axis=1)
        return self._fits.best(
            Moves(stay[:, :FINALISTS].copy(), finalists, draws), self._floor
        ).labels

    def _variant_refits(self, draws: Floats, k: int, first: int) -> Ints:
        def labels(seed: int) -> Ints:
            resample = prepare(self._points, draws[seed - first])
            most = min(k, resample.distinct)
            return fit_variant(self._algorithm, resample, most, random_state=seed).labels

        return np.array(parallel_map(labels, range(first, first + ROUND)))
