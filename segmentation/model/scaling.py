"""Real units to the space that is clustered, and back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from segmentry.cluster.threads import parallel_map
from segmentry.errors import InputError

Floats = NDArray[np.float64]

SKEWED = 0.75
# Lapsed customers flatten recency's skew, yet 10 days against 100 still says more than 400 against
# 490.
SKEWED_RECENCY = 0.25
# How much more skew it takes to log a feature that the stored model does not.
STEADY = 0.5
# The clipping fences stand this far outside the central 96% of values, as a share of its width:
# at 3.5 standard deviations for a normal feature. A group of 2% or more is never clipped.
TAIL = 0.02
FENCE = 0.35
# Where those 96% are all one value, z-scores would put the rest 7 or more away, and they would take
# a segment at every K. The farthest of them is put this far away instead.
RARE = 2.0


@dataclass(frozen=True)
class FeatureScale:
    """scaled = (t(clip(value, low, high)) - center) * factor, where t is the log or nothing."""

    feature: str
    meaning: str | None = None
    log_offset: float | None = None
    low: float | None = None
    high: float | None = None
    center: float = 0.0
    factor: float = 1.0
    fill: float | None = None

    def forward(self, values: Floats) -> Floats:
        if self.low is not None:
            values = np.clip(values, self.low, self.high)
        return (self.bend(values) - self.center) * self.factor

    def backward(self, scaled: Floats) -> Floats:
        return self.unbend(self.center + (scaled / self.factor if self.factor else 0 * scaled))

    def bend(self, values: Floats) -> Floats:
        return values if self.log_offset is None else np.log(values + self.log_offset)

    def unbend(self, bent: Floats) -> Floats:
        return bent if self.log_offset is None else np.exp(bent) - self.log_offset


@dataclass(frozen=True)
class Scaling:
    """A fitted scaling. Its methods take and give arrays of shape (rows, features)."""

    scales: tuple[FeatureScale, ...]
    unit_length: bool = False

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(scale.feature for scale in self.scales)

    def filled(self, values: Floats) -> Floats:
        """The values, with the stored medians for missing ones if the scaling has them."""
        if self.scales[0].fill is None:
            return values
        fills = np.array([scale.fill for scale in self.scales])
        return np.where(np.isfinite(values), values, fills)

    def transform(self, values: Floats) -> Floats:
        values = self.filled(values)
        scaled = np.empty(values.shape)
        for j, scale in enumerate(self.scales):
            scaled[:, j] = scale.forward(values[:, j])
        if self.unit_length:
            length = np.sqrt(sum(column * column for column in scaled.T))  # In SQL's order.
            scaled /= np.where(length > 0, length, 1.0)[:, None]
        return scaled

    def real_units(self, scaled: Floats) -> Floats:
        return np.column_stack([s.backward(scaled[:, j]) for j, s in enumerate(self.scales)])

    def carried_from(self, other: "Scaling", centers: Floats) -> Floats:
        """Centres of another scaling of the same features, in this one's units."""
        return replace(self, unit_length=False).transform(other.real_units(centers))

    def clipped(self, values: Floats) -> NDArray[np.bool_]:
        """Which rows have a value outside the fences."""
        outside = np.zeros(len(values), dtype=np.bool_)
        for j, scale in enumerate(self.scales):
            if scale.low is not None and scale.high is not None and scale.factor:
                outside |= (values[:, j] < scale.low) | (values[:, j] > scale.high)
        return outside


def fit_scaling(
    values: Floats,
    features: Sequence[str],
    *,
    method: str = "log",
    weights: Mapping[str, float] | None = None,
    meanings: Mapping[str, str] | None = None,
    fill_missing: bool = False,
    like: Scaling | None = None,
) -> Scaling:
    """Fit a scaling to (rows, features). `meanings` is as in Customers.

    With `like`, what is logged there stays logged, and another feature must be clearly skewed, so
    that a skew near the threshold cannot change the space from one week to the next.
    """
    meaning_of = {column: meaning for meaning, column in (meanings or {}).items()}
    in_order = _weights_in_order(weights or {}, features)

    def fit(j: int) -> FeatureScale:
        column = np.sort(values[:, j])  # Sums over sorted values do not depend on row order.
        scale = FeatureScale(features[j], meaning_of.get(features[j]))
        if fill_missing:
            known = np.isfinite(column)
            if not known.any():
                raise InputError(f'"{features[j]}" has no values. Leave it out with --features.')
            scale = replace(scale, fill=float(np.median(column[known])))
            column = np.sort(np.where(known, column, scale.fill or 0.0))
        if method == "log":
            scale = _with_log(scale, column, like.scales[j] if like else None)
            scale = _with_fences(scale, column)
        return _with_spread(scale, scale.forward(column), method, in_order[j])

    return Scaling(tuple(parallel_map(fit, range(len(features)))), unit_length=method == "unit")


def _weights_in_order(weights: Mapping[str, float], features: Collection[str]) -> list[float]:
    positions = [f"#{j + 1}" for j in range(len(features))]
    given = {name.casefold(): weight for name, weight in weights.items()}
    names = positions if set(given) == set(positions) else [f.casefold() for f in features]
    if not set(given) <= set(names):
        raise InputError(
            f"--weights takes name=weight pairs, or one number each, for: {', '.join(features)}."
        )
    in_order = [given.get(name, 1.0) for name in names]
    if not any(in_order):
        raise InputError("--weights must leave at least one feature above 0.")
    return in_order


def _with_log(scale: FeatureScale, ordered: Floats, like: FeatureScale | None) -> FeatureScale:
    if like and like.log_offset is not None and ordered[0] + like.log_offset > 0:
        return replace(scale, log_offset=like.log_offset)
    if ordered[0] < 0 or ordered[0] == ordered[-1]:
        return scale
    if ordered[0] > 0 and scale.meaning not in ("recency", "tenure"):
        offset = 0.0
    elif (ordered == np.round(ordered)).all():
        offset = 1.0
    else:  # Zeros among fractions: an offset in the feature's own units keeps them near the rest.
        offset = float(np.quantile(ordered[ordered > 0], 0.1))
    logged = replace(scale, log_offset=offset)
    # Skew is judged without the extremes, so that one mistyped value does not earn a log.
    body = np.quantile(ordered[:: max(1, len(ordered) // 10_000)], np.linspace(0.005, 0.995, 500))
    skew = _skew(body) - (STEADY if like and like.log_offset is None else 0)
    if scale.meaning == "recency":
        return logged if skew > SKEWED_RECENCY else scale
    return logged if skew > SKEWED and abs(_skew(logged.bend(body))) < skew else scale


def _tail(ordered: Floats) -> int:
    """How many values at each end lie outside the central range."""
    return max(int(TAIL * len(ordered)) - 1, min(3, len(ordered) // 10))


def _with_fences(scale: FeatureScale, ordered: Floats) -> FeatureScale:
    tail = _tail(ordered)
    inner = scale.bend(ordered[[tail, -1 - tail]])
    reach = FENCE * (inner[1] - inner[0])
    if tail and reach:
        low, high = scale.unbend(inner + np.array([-reach, reach]))
    else:  # Too few or too alike to tell what is extreme: fence in what was seen.
        low, high = ordered[0], ordered[-1]
    return replace(scale, low=float(low), high=float(high))


def _with_spread(scale: FeatureScale, ordered: Floats, method: str, weight: float) -> FeatureScale:
    if method == "unit":
        return replace(scale, factor=weight)
    low, width = float(ordered[0]), float(ordered[-1] - ordered[0])
    if width <= 1e-13 * abs(low):  # Constant, but for rounding.
        return replace(scale, center=low, factor=0.0)
    if method == "none":
        return replace(scale, factor=weight)
    if method == "minmax":
        return replace(scale, center=low, factor=weight / width)
    within = (ordered - low) / width  # From 0 to 1, so that squares cannot overflow.
    center, spread = low + width * float(within.mean()), width * float(within.std())
    tail = _tail(ordered)
    if method == "log" and ordered[tail] == ordered[-1 - tail]:
        spread = max(spread, (center - low) / RARE, (low + width - center) / RARE)
    return replace(scale, center=center, factor=weight / spread)


def _skew(ordered: Floats) -> float:
    width = ordered[-1] - ordered[0]
    if not width:
        return 0.0
    deviations = (ordered - ordered.mean()) / width
    return float((deviations**3).mean() / deviations.std() ** 3)
