"""What the purchase model got wrong in earlier periods, and the correction that follows.

Three small ridge regressions learn who buys, how often and for how much. Each takes the model's
forecast as its offset, so with little to learn from it changes nothing. They only share the totals
out. A total moves as far as the model was off in the same direction period after period.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentry.cluster.arrays import Floats
from segmentry.forecast.likelihood import dot, logistic, logit
from segmentry.forecast.purchase_model import Expectations
from segmentry.forecast.purchases import PeriodTotals
from segmentry.forecast.regression import Quadratic, pooled, regress

# Counts vary more than Poisson's, so a very frequent buyer is worth less than their purchases.
_OVERDISPERSION = 0.05
# Spending is dominated by a few customers, whom a regression on everybody can get badly wrong.
# So counts and amounts are corrected by half.
_TRUST = 0.5
# Standard deviations, in logs: of a model's lasting bias in a total, and of one period's luck,
# which is larger while the season is unknown.
_BIAS = 0.1
_LUCK, _LUCK_WITHOUT_SEASON = 0.08, 0.25
_ODDS = 2  # How much more variance the odds of buying have than a total.


@dataclass(frozen=True)
class Finding:
    """What one period says about one figure."""

    fit: Quadratic
    miss: float
    """The log of the actual total over the model's. For the chance of buying, of their odds."""
    variance: float
    """Of `miss`, by luck."""


@dataclass(frozen=True)
class Lesson:
    chance: Finding
    purchases: Finding
    value: Finding
    knows_season: bool


@dataclass(frozen=True)
class Shift:
    """A linear function of the signs."""

    coefficients: tuple[float, ...]
    intercept: float = 0.0

    def of(self, signs: Floats) -> Floats:
        # Not by BLAS, so that a customer's result does not depend on who else is there.
        total = np.full(signs.shape[1], self.intercept)
        for coefficient, sign in zip(self.coefficients, signs, strict=True):
            total += coefficient * sign
        return total


@dataclass(frozen=True)
class Correction:
    log_odds: Shift
    log_purchases: Shift
    log_value: Shift

    def chance(self, expected: Expectations) -> Floats:
        return logistic(logit(expected.chance) + self.log_odds.of(expected.signs))

    def purchases(self, expected: Expectations) -> Floats:
        return np.asarray(expected.purchases * np.exp(self.log_purchases.of(expected.signs)))

    def value(self, expected: Expectations) -> Floats:
        return np.asarray(expected.value * np.exp(self.log_value.of(expected.signs)))


def learn(expected: Expectations, outcome: PeriodTotals) -> Lesson:
    """From the model's forecast for a period, and what each customer then did."""
    luck = (_LUCK if expected.knows_season else _LUCK_WITHOUT_SEASON) ** 2
    signs, days, bought = expected.signs, outcome.days, outcome.days > 0

    def log_odds(buyers: float) -> float:
        return float(np.log((buyers + 1) / (len(days) - buyers + 1)))

    def finding(fit: Quadratic, actual: float, total: float) -> Finding:
        return Finding(fit, float(np.log((actual + 1) / (total + 1))), luck + 2 / (total + 1))

    buyers = float(bought.sum())
    chance = Finding(
        regress(signs, bought.astype(float), logit(expected.chance)),
        log_odds(buyers) - log_odds(expected.chance.sum()),
        _ODDS * luck + 1 / (buyers + 1) + 1 / (len(days) - buyers + 1),
    )
    weights = 1 / (1 + _OVERDISPERSION * expected.purchases)
    of_purchases = regress(signs, days, np.log(expected.purchases), weights)
    # In multiples of the customer's expected amount, and capped: one huge order teaches nothing.
    sizes = np.clip(outcome.spending / expected.value, 0, 4 * days)[bought]
    of_value = regress(signs[:, bought], sizes, np.log(days[bought]), weights[bought])
    size = np.clip(outcome.spending.sum() / dot(days, expected.value), 0.5, 2) if buyers else 1
    return Lesson(
        chance,
        finding(of_purchases, days.sum(), expected.purchases.sum()),
        finding(of_value, size * days.sum(), days.sum()),
        expected.knows_season,
    )


def fit_correction(lessons: Sequence[Lesson], expected: Expectations) -> Correction:
    """The lessons pooled, with intercepts that give these customers the right totals."""
    signs = expected.signs
    if not lessons or not signs.size:
        nothing = Shift((0.0,) * len(signs))
        return Correction(nothing, nothing, nothing)
    # A miss from before the season was known is taken to be that season, which is now allowed for.
    is_explained = np.array([own.knows_season < expected.knows_season for own in lessons])

    def scaled(coefficients: Floats, before: Floats, total: float, bias: float) -> Shift:
        """The shift after which `before` adds up to `total`, moved by the bias."""
        shift = Shift(tuple(coefficients.tolist()))
        level = np.log(total / dot(before, np.exp(shift.of(signs))))
        return Shift(shift.coefficients, float(level) + bias)

    log_purchases = scaled(
        _TRUST * pooled([own.purchases.fit for own in lessons]),
        expected.purchases,
        expected.purchases.sum(),
        _bias([own.purchases for own in lessons], is_explained),
    )
    spending = expected.purchases * np.exp(log_purchases.of(signs)) * expected.value
    log_value = scaled(
        _TRUST * pooled([own.value.fit for own in lessons]),
        spending,
        spending.sum(),
        _bias([own.value for own in lessons], is_explained),
    )
    log_odds = _levelled_odds(
        pooled([own.chance.fit for own in lessons]),
        expected,
        _bias([own.chance for own in lessons], is_explained, _ODDS),
    )
    return Correction(log_odds, log_purchases, log_value)


def _levelled_odds(coefficients: Floats, expected: Expectations, bias: float) -> Shift:
    """The shift after which the share of buyers is the model's, with its odds moved by the bias."""
    shift = Shift(tuple(coefficients.tolist()))
    shifts, logits = shift.of(expected.signs), logit(expected.chance)
    share = logistic(logit(expected.chance.mean(keepdims=True)) + bias)[0]
    intercept = -float(shifts.mean())
    for _ in range(8):  # Newton's method.
        chances = logistic(logits + shifts + intercept)
        intercept += np.clip((share - chances.mean()) / np.mean(chances * (1 - chances)), -1, 1)
    return Shift(shift.coefficients, float(intercept))


def _bias(findings: list[Finding], is_explained: NDArray[np.bool_], scale: float = 1) -> float:
    """The lasting part of the misses. The more they scatter, the less they count."""
    misses = np.array([own.miss for own in findings])
    precisions = 1 / (np.array([own.variance for own in findings]) + misses.var())
    return float(
        precisions @ (misses * ~is_explained) / (precisions.sum() + 1 / (scale * _BIAS**2))
    )
