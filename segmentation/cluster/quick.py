"""Many k-means runs on a small set of points, such as a summary or its resamples."""

import math
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.descent import NO_WEIGHT, StepLimits
from segmentry.cluster.momentum import padded, padded_width
from segmentry.cluster.nearest import nearest
from segmentry.cluster.perturbations import (
    Descents,
    Perturbation,
    descend_all,
    descend_all_precisely,
)
from segmentry.cluster.threads import blocks, parallel_map, thread_count
from segmentry.cluster.workspace import Workspace, new_workspace

MOST_STEPS = 300
# In runs * points * columns * centres: the least work that is worth a thread, and the most in one
# call of the kernel, which Ctrl-C cannot interrupt.
_LEAST_WORK, _MOST_WORK = 1_000_000, 200_000_000
# Single precision serves while a point's mean squared distance to its centre is at least this
# share of the points' squared extent. Rounding then moves a point by a thousandth of the distance.
_RESOLVED = 1e-9


class BestFits(NamedTuple):
    """The best run of each series."""

    centers: Floats  # (series, largest k, d)
    wcss: Floats
    labels: Ints  # (series, n), of resamples only.


class Moves(NamedTuple):
    """What `descend_all` is to do."""

    series: Ints  # (series, moves, fields of `Perturbation`)
    starts: Floats | None = None  # (series, moves, k, d), for moves that keep centres.
    resamples: Floats | None = None  # (series, n): whole weights, with the points' own total.
    cost: float = math.inf
    polish: float = 0.0


class QuickFits:
    """Series of runs on weighted points, in single precision where that is enough.

    With fewer than k weighted points, some clusters stay empty.
    """

    def __init__(self, points: Floats, weights: Floats) -> None:
        self._points, self._weights = points, weights
        self._singles = _Frame(points, weights, np.float32)
        whole = float(weights.sum())
        self._blur = _RESOLVED * self._singles.extent**2 * whole
        self._is_even = weights[weights > 0].min() >= 2 * NO_WEIGHT * whole

    @cached_property
    def _doubles(self) -> "_Frame":
        return _Frame(self._points, self._weights, np.float64)

    def descend(self, moves: Moves, limits: StepLimits) -> Descents:
        if self._is_even:
            ends = self._singles.descend(moves, limits)
            if ends.wcss.min() >= self._blur:
                return ends
            # With a centre for each point, a WCSS of 0 is no sign of rounding.
            weights = self._weights if moves.resamples is None else moves.resamples
            has_more_points = np.count_nonzero(weights, axis=-1) > moves.series[:, 0, 0]
            if not (has_more_points & (ends.wcss.min(axis=1) < self._blur)).any():
                return ends
        return self._doubles.descend(moves, limits)

    def best(self, moves: Moves, floor: float = 0.0) -> BestFits:
        """A run also ends at a squared shift under `floor`, or when it can no longer win."""
        # Runs on more points creep for longer before they gain again. At this rate, giving some up
        # saves a fifth of the time, and moves a segment's stability by about 0.002 on average.
        catch_up = max(8.0, (len(self._points) / 400) ** 2)
        ends = self.descend(moves, StepLimits(MOST_STEPS, floor, True, catch_up))
        winners = np.arange(len(ends.wcss)), ends.wcss.argmin(axis=1)
        return BestFits(ends.centers[winners], ends.wcss[winners], ends.labels)


class _Frame:
    """The points in the kernel's units, which are powers of two, and workspaces for them."""

    def __init__(self, points: Floats, weights: Floats, precision: type) -> None:
        (n, d), is_single = points.shape, precision is np.float32
        # Doubles need no shift, and would lose the digits of points far from the origin by one.
        self._origin = points[n // 2] if is_single else np.zeros(d)
        self._points = np.zeros((n, padded_width(d)))
        np.subtract(points, self._origin, out=self._points[:, :d])
        self.extent = float(max(self._points.max(), -self._points.min()))
        self._unit = math.ldexp(1, math.frexp(self.extent)[1] - 20) if is_single else 1.0
        self._points *= 1 / self._unit
        self._points[:, d:] = 1
        self._weight_unit = math.ldexp(0.5, math.frexp(weights.sum())[1])
        self._weights = weights / self._weight_unit
        self._precision = precision
        self._idle: list[Workspace] = []

    def descend(self, moves: Moves, limits: StepLimits) -> Descents:
        (n, width), d, unit = self._points.shape, len(self._origin), self._unit
        series, each, _ = moves.series.shape
        k, _, extra = moves.series[..., :3].max(axis=(0, 1)).tolist()
        centers, wcss_unit = np.zeros((2, series, each, k, width)), unit * unit * self._weight_unit
        wcss, steps = np.empty((series, each)), np.empty((series, each), np.intp)
        labels = np.zeros((series, 0 if moves.resamples is None else n), np.int32)
        given = centers[0] if moves.starts is None else padded((moves.starts - self._origin) / unit)
        limits = StepLimits(limits.steps, limits.floor / unit / unit, *limits[2:])
        kernel = descend_all if self._precision is np.float32 else descend_all_precisely

        def part(at: slice) -> None:
            space = self._workspace(k + extra)
            if moves.resamples is None:
                weights = self._weights[None][: 0 if space.packed[0] else 1]
            else:
                weights = moves.resamples[at] / self._weight_unit
            ends = Descents(centers[0, at], centers[1, at], wcss[at], steps[at], labels[at])
            cost = moves.cost / wcss_unit
            kernel(space, weights, moves.series[at], given[at], limits, cost, moves.polish, ends)
            if moves.resamples is not None:
                space.packed[0] = 0
            self._idle.append(space)

        work = series * each * n * (d + 4) * k
        calls = max(min(work // _LEAST_WORK, thread_count()), 1 + work // _MOST_WORK)
        parallel_map(part, blocks(series, -(-series // calls)))
        start, end = centers[..., :d] * unit + self._origin
        return Descents(start, end, wcss * wcss_unit, steps, labels)

    def _workspace(self, room: int) -> Workspace:
        with suppress(IndexError):
            if (idle := self._idle.pop()).clusters.shape[1] >= room:
                return idle
        return new_workspace(self._points, len(self._origin), room, self._precision)


def restarts(ks: ArrayLike, count: int, seeds: ArrayLike) -> Ints:
    """For each K and its seed, a series of `count` starts from greedy k-means++."""
    moves = np.zeros((np.size(ks), count, len(Perturbation._fields)), np.intp)
    k, dropped, _, greedy, seed, _ = moves.T
    k[:], dropped[:], greedy[:], seed[:] = ks, ks, True, seeds
    return moves


def plus_plus(points: Floats, weights: Floats, k: int, seed: int) -> Floats:
    """k of the points, by greedy k-means++."""
    ends = QuickFits(points, weights).descend(Moves(restarts(k, 1, seed)), StepLimits(0))
    return points[nearest(ends.start[0, 0], points)]


def quick_centers(points: Floats, k: int, seed: int = 0, count: int = 3) -> Floats:
    """Those of the best of `count` restarts."""
    fits = QuickFits(points, np.ones(len(points)))
    return np.asarray(fits.best(Moves(restarts(k, count, seed))).centers[0])
