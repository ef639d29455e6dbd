"""An earlier forecast beside what happened, and what such checks say about today's."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from segmentry.cluster.arrays import Floats, Ints
from segmentry.forecast.forecaster import Forecast
from segmentry.forecast.purchases import Histories, PeriodTotals

# The least AUC at which customers are ranked. A coin gives 0.5, and most shops 0.75 to 0.9.
LEAST_AUC = 0.6
# The share of outcomes that a range is meant to hold.
COVERAGE = 0.8
# A range starts from one imagined check that was this far off, lest a lucky one make it too narrow.
_PRIOR_ERROR = 0.1
# A check with fewer buyers, or fewer others, has no AUC.
_FEWEST = 5


class Trust(StrEnum):
    """What the checks allow."""

    RANKED = "ranked"
    ALIKE = "alike"
    """The forecast did little better than chance at telling who would buy."""
    TOO_FEW = "too few"
    """Too few customers came back to tell."""
    TOO_SHORT = "too short"
    """The history leaves no room for a check."""


@dataclass(frozen=True)
class Backtest:
    """Row for row, the customers who had bought by an earlier cut."""

    histories: Histories
    forecast: Forecast
    outcome: PeriodTotals
    last_period: PeriodTotals

    def tenths(self) -> Ints:
        """Each customer's tenth by expected spending, from 1 for the highest."""
        order = np.argsort(-self.forecast.expected_spending, kind="stable")
        tenths = np.empty(len(order), np.int64)
        tenths[order] = 1 + 10 * np.arange(len(order)) // len(order)
        return tenths


@dataclass(frozen=True)
class Judgement:
    trust: Trust
    auc: float | None = None


def judge(backtests: Sequence[Backtest]) -> Judgement:
    """Whether the forecast told those who went on to buy from those who did not.

    Where nine in ten buy, as at a grocer's, the question is instead who bought more often than the
    median customer.
    """
    if not backtests:
        return Judgement(Trust.TOO_SHORT)
    areas, precisions = [], []
    for backtest in backtests:
        days, forecast = backtest.outcome.days, backtest.forecast
        scores, is_more = forecast.buy_probability, days > 0
        if len(days) and is_more.mean() > 0.9:
            splits = days > np.median(days), days >= np.median(days)
            scores, is_more = forecast.expected_orders, min(splits, key=lambda s: -s.var())
        more, fewer = int(is_more.sum()), int((~is_more).sum())
        if min(more, fewer) >= _FEWEST:
            areas.append(auc(scores, is_more))
            precisions.append(12 * more * fewer / (more + fewer + 1))  # Of a coin's AUC.
    if not areas:
        return Judgement(Trust.TOO_FEW)
    area, error = float(np.average(areas, weights=precisions)), sum(precisions) ** -0.5
    if area >= max(LEAST_AUC, 0.5 + 2.5 * error):
        return Judgement(Trust.RANKED, area)
    return Judgement(Trust.ALIKE if 2.5 * error <= LEAST_AUC - 0.5 else Trust.TOO_FEW, area)


def auc(scores: Floats, is_positive: NDArray[np.bool_]) -> float:
    """The chance that a positive has a higher score than a negative. Ties count half."""
    negatives, positives = np.sort(scores[~is_positive]), np.sort(scores[is_positive])
    below = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, "right")
    return float(below.mean() / (2 * len(negatives)))


def range_factor(expected: Floats, actual: Floats, one_purchase: float) -> float:
    """What to divide and multiply a total by for its range, given the same total's earlier checks.

    `one_purchase` is added to both sides, so that a group in which nobody bought has an error too.
    """
    from scipy.special import stdtrit

    errors = np.log((np.maximum(actual, 0) + one_purchase) / (expected + one_purchase))
    spread = np.sqrt(np.mean(np.r_[errors, _PRIOR_ERROR] ** 2))
    return float(np.exp(stdtrit(len(errors) + 1, (1 + COVERAGE) / 2) * spread))
