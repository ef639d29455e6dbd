"""What the purchase model got wrong in earlier periods, and the correction that follows.

Three small ridge regressions learn who buys, how often and for how much. Each takes the model's
forecast as its offset, so with little to learn from it changes nothing. They only share the totals
out. A total moves as far as the model was off in the same direction period after period.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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


def learn(expected: Expectations, outcome: PeriodTotals, knows_season: bool) -> Lesson:
    """From the model's forecast for a period, and what each customer then did."""
    luck = (_LUCK if knows_season else _LUCK_WITHOUT_SEASON) ** 2
    signs, days, bought = expected.signs, outcome.days, outcome.days > 0

    def log_odds(buyers: float) -> float:
        return float(np.log((buyers + 1) / (len(days) - buyers + 1)))

    buyers = float(bought.sum())
    chance = Finding(
        regress(signs, bought.astype(float), logit(expected.chance)),
        log_odds(buyers) - log_odds(expected.chance.sum()),
        _ODDS * luck + 1 / (buyers + 1) + 1 / (len(days) - buyers + 1),
    )
    weights = 1 / (1 + _OVERDISPERSION * expected.purchases)
    purchases = Finding(
        regress(signs, days, np.log(expected.purchases), weights),
        *_miss(days, expected.purchases, luck),
    )
    # In multiples of the customer's expected amount, and capped: one huge order teaches nothing.
    sizes = np.clip(outcome.spending / expected.value, 0, 4 * days)[bought]
    value = Finding(
        regress(signs[:, bought], sizes, np.log(days[bought]), weights[bought]),
        *_miss(outcome.spending, expected.purchases * expected.value, luck),
    )
    return Lesson(chance, purchases, value)


def _miss(actual: Floats, expected: Floats, luck: float) -> tuple[float, float]:
    total, errors = float(expected.sum()), actual - expected
    ratio = np.clip(actual.sum() / total, 0.25, 4)
    return float(np.log(ratio)), luck + dot(errors, errors) / total**2


def fit_correction(lessons: Sequence[Lesson], expected: Expectations) -> Correction:
    """The lessons pooled, with intercepts that give these customers the right totals."""
    signs = expected.signs
    if not lessons or not signs.size:
        nothing = Shift((0.0,) * len(signs))
        return Correction(nothing, nothing, nothing)

    def scaled(findings: list[Finding], before: Floats, total: float) -> Shift:
        """The shift after which `before` adds up to `total` times the lasting bias."""
        shift = Shift(tuple((_TRUST * pooled([own.fit for own in findings])).tolist()))
        level = np.log(total / dot(before, np.exp(shift.of(signs))))
        return Shift(shift.coefficients, float(level) + _bias(findings))

    counts = scaled(
        [own.purchases for own in lessons], expected.purchases, expected.purchases.sum()
    )
    spending = expected.purchases * expected.value
    corrected = spending * np.exp(counts.of(signs))
    value = scaled([own.value for own in lessons], corrected, spending.sum())
    return Correction(_log_odds([own.chance for own in lessons], expected), counts, value)


def _log_odds(findings: list[Finding], expected: Expectations) -> Shift:
    shift = Shift(tuple(pooled([own.fit for own in findings]).tolist()))
    shifts, logits = shift.of(expected.signs), logit(expected.chance)
    share = logistic(logit(expected.chance.mean(keepdims=True)) + _bias(findings, _ODDS))[0]
    intercept = -float(shifts.mean())
    for _ in range(8):  # Newton's method.
        chances = logistic(logits + shifts + intercept)
        intercept += np.clip((share - chances.mean()) / np.mean(chances * (1 - chances)), -1, 1)
    return Shift(shift.coefficients, float(intercept))


def _bias(findings: list[Finding], scale: float = 1) -> float:
    """The lasting part of the misses. The more they scatter, the less they count."""
    misses = np.array([own.miss for own in findings])
    precisions = 1 / (np.array([own.variance for own in findings]) + misses.var())
    return float(precisions @ misses / (precisions.sum() + 1 / (scale * _BIAS**2)))
