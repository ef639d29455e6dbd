"""Real units to the space that is clustered, and back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from segmentry.cluster.threads import parallel_map
from segmentry.errors import InputError
from segmentry.measures.builtin import FREQUENCY, RECENCY, TENURE, measure_of
from segmentry.measures.measure import Unit

Floats = NDArray[np.float64]

RHYTHM_MEASURES = (FREQUENCY.name, RECENCY.name, TENURE.name)
"""The arguments of `typical_gap`."""

# A feature that is never negative is logged if its skewness is above this, and the log reduces it.
SKEWED = 0.75
# How much more skew it takes to log a feature that the stored model does not.
STEADY = 0.5
# The clipping fences stand this far outside the central 96% of values, as a share of its width:
# at 3.5 standard deviations for a normal feature. A group of 2% or more is never clipped.
TAIL = 0.02
FENCE = 0.35
# Where those 96% are all one value, z-scores would put the rest 7 or more away, and they would take
# a segment at every K. The farthest of them is put this far away instead.
RARE = 2.0
FEWEST_REPEATERS = 10  # The customers with two or more order days whom it takes to know a rhythm.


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
    rhythm: float | None = None,
    like: Scaling | None = None,
) -> Scaling:
    """Fit a scaling to (rows, features). `meanings` is as in Customers.

    `rhythm` is the shop's `typical_gap`. With `like`, recency and whatever is logged there keep
    their form, and another feature must be clearly skewed, so that a skew near the threshold
    cannot change the space from one week to the next.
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
            before = like.scales[j] if like else None
            scale = replace(scale, log_offset=_log_offset(scale.meaning, column, rhythm, before))
            scale = _with_fences(scale, column)
        return _with_spread(scale, scale.forward(column), method, in_order[j])

    return Scaling(tuple(parallel_map(fit, range(len(features)))), unit_length=method == "unit")


def typical_gap(
    frequency: Floats, recency: Floats, tenure: Floats, *, window_days: int | None = None
) -> float | None:
    """The median repeat customer's mean days between orders, or None if too few came back."""
    # A window hides the earlier orders, so the rest are spread from where it starts.
    span = np.minimum(tenure, window_days or np.inf) - recency
    came_back = (frequency > 1) & (span > 0)
    if np.count_nonzero(came_back) < FEWEST_REPEATERS:
        return None
    return float(np.median(span[came_back] / (frequency[came_back] - 1)))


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


def _log_offset(
    meaning: str | None, ordered: Floats, rhythm: float | None, like: FeatureScale | None
) -> float | None:
    """What to add to a feature before its log is taken, or None to take no log."""
    if like and like.log_offset is not None and ordered[0] + like.log_offset > 0:
        return like.log_offset
    if ordered[0] < 0 or ordered[0] == ordered[-1]:
        return None
    if meaning == RECENCY.name:
        # log(recency + 1) would make 2 days and 20 as different as 2 months and 2 years. With the
        # usual gap as the offset, a silence counts by how many orders it has missed.
        return None if like else rhythm or float(np.median(ordered[ordered > 0]))
    measure = measure_of(meaning)
    if ordered[0] > 0 and not (measure and measure.unit is Unit.DAYS):
        offset = 0.0
    elif (ordered == np.round(ordered)).all():
        offset = 1.0
    else:  # Zeros among fractions: an offset in the feature's own units keeps them near the rest.
        offset = float(np.quantile(ordered[ordered > 0], 0.1))
    # Skew is judged without the extremes, so that one mistyped value does not earn a log.
    body = np.quantile(ordered[:: max(1, len(ordered) // 10_000)], np.linspace(0.005, 0.995, 500))
    skew = _skew(body) - (STEADY if like and like.log_offset is None else 0)
    return offset if skew > SKEWED and abs(_skew(np.log(body + offset))) < skew else None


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
