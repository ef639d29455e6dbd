"""Customers who buy at regular intervals, such as subscribers.

MBG/NBD takes purchases to come at random, so it cannot see that a renewal is due, or was missed.
Here each customer's gaps are log-logistic, with a centre and a spread of their own that are drawn
to the shop's. They leave as in MBG/NBD.
"""

from dataclasses import dataclass, replace

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.forecast.likelihood import logistic, maximize
from segmentry.forecast.mbg_nbd import DROPOUT_GUESS, MbgNbd, weigh_dropout
from segmentry.forecast.purchases import Histories

# The variance of log gaps from which a customer has no rhythm. Random purchases give 1 to 1.6.
_IRREGULAR = 0.4
# Dates are whole days and months differ in length, so no rhythm is exact.
_LEAST_VARIANCE = 0.003
_FEWEST_REGULARS = 20


@dataclass(frozen=True)
class Gaps:
    """The distribution of each customer's next gap, in days."""

    center: Floats
    """Of its log, as is `scale`."""
    scale: Floats
    mean: Floats
    regularity: Floats
    """From 0 for purchases at random to 1 for clockwork."""

    def chance_above(self, days: Floats) -> Floats:
        return logistic((self.center - np.log(days)) / self.scale) + 1e-12


@dataclass(frozen=True)
class RhythmForecast:
    chance: Floats
    purchases: Floats
    regularity: Floats


@dataclass(frozen=True)
class Rhythm:
    log_gap: float
    """The mean of the customers' mean log gaps."""
    between: float
    """The variance of those means."""
    within: float
    """The variance of one customer's log gaps."""
    a: float
    b: float

    def gaps(self, histories: Histories) -> Gaps:
        repeats = histories.repeats
        variance = (_scatter(histories) + self.within) / np.maximum(repeats, 1) + _LEAST_VARIANCE
        doubt = 1 / (1 / self.between + repeats / variance)
        center = doubt * (self.log_gap / self.between + histories.log_gaps / variance)
        return Gaps(
            center,
            scale=np.sqrt(3 * (variance + doubt)) / np.pi,
            mean=np.exp(center + variance / 2),
            regularity=np.maximum(1 - variance / _IRREGULAR, 0),
        )

    def predict(self, histories: Histories, horizon: int) -> RhythmForecast:
        gaps, silence = self.gaps(histories), _silence(histories)
        so_far, to_the_end = gaps.chance_above(silence), gaps.chance_above(silence + horizon)
        chance = (so_far - to_the_end) / (self.a / (self.b + histories.repeats) + so_far)
        # The gaps that fit in after the next purchase. Before each, the customer may leave.
        further = np.maximum((horizon - np.maximum(gaps.mean - silence, 0)) / gaps.mean - 0.5, 0)
        leaving = self.a / (self.a + self.b + histories.repeats + 1)
        later = (1 - 1 / leaving) * np.expm1(further * np.log1p(-leaving))
        return RhythmForecast(chance, chance * (1 + later), gaps.regularity)


def fit_rhythm(histories: Histories, timing: MbgNbd) -> Rhythm:
    """The gaps by the method of moments, then the regular customers' leaving by likelihood."""
    has_gaps = histories.repeats > 0
    if not has_gaps.any():
        return Rhythm(np.log(timing.alpha / timing.r), 1.0, 1.0, timing.a, timing.b)
    counts = histories.repeats[has_gaps]
    means = histories.log_gaps[has_gaps] / counts
    within = float((_scatter(histories).sum() + 1) / ((counts - 1).sum() + 1))
    between = max(float(means.var() - within * (1 / counts).mean()), 0.01)
    rhythm = Rhythm(float(means.mean()), between, within, timing.a, timing.b)

    gaps = rhythm.gaps(histories)
    is_regular = gaps.regularity > 0.5
    # Unless those with one purchase count too, the regulars are survivors and leave too seldom.
    if is_regular.sum() < _FEWEST_REGULARS or within > _IRREGULAR / 2:
        return rhythm
    repeats = histories.repeats[is_regular]
    surprise = -np.log(gaps.chance_above(_silence(histories))[is_regular])

    def log_likelihood(parameters: Floats) -> tuple[float, Floats]:
        terms = weigh_dropout(parameters[0], parameters[1], repeats, surprise)
        return terms.log_likelihood, terms.gradient

    a, b = maximize(log_likelihood, DROPOUT_GUESS, len(repeats))
    return replace(rhythm, a=a, b=b)


def _scatter(histories: Histories) -> Floats:
    """The sum of squares of each customer's log gaps about their mean."""
    explained = histories.log_gaps**2 / np.maximum(histories.repeats, 1)
    return np.asarray(np.maximum(histories.squared_log_gaps - explained, 0))


def _silence(histories: Histories) -> Floats:
    """Days since the last purchase, which was at noon on average."""
    return np.asarray(histories.cut - histories.last + 0.5)
