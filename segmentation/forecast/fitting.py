"""Fitting the forecast at a cut, and at the cuts before it that teach and check it.

The cuts are one horizon apart. The forecast at each is corrected by the periods before that cut
and sees nothing after it, so an earlier one is exactly what a run on that day would have given.
"""

from dataclasses import dataclass

import numpy as np

from segmentry.cluster.arrays import Ints
from segmentry.cluster.threads import parallel_map
from segmentry.forecast.backtest import Backtest
from segmentry.forecast.correction import Lesson, fit_correction, learn
from segmentry.forecast.forecaster import Forecaster
from segmentry.forecast.purchase_model import (
    Expectations,
    PurchaseModel,
    fit_purchase_model,
    histories_at,
)
from segmentry.forecast.purchases import Histories, PeriodTotals, Purchases

# A larger shop is fitted and checked on a random sample of this many customers.
SAMPLE_SIZE = 30_000
_CHECKS = 4
_LESSONS = 4


@dataclass(frozen=True)
class FittedForecast:
    forecaster: Forecaster
    backtests: list[Backtest]
    """Latest first. Empty if the history is too short."""
    sample: Purchases
    """The customers whom it was fitted and checked on."""


@dataclass(frozen=True)
class _Period:
    """The model at one cut, and what followed it."""

    histories: Histories
    model: PurchaseModel
    expected: Expectations
    outcome: PeriodTotals
    lesson: Lesson | None


def fit_forecast(purchases: Purchases, cut: int, horizon: int) -> FittedForecast:
    sample = purchases if len(purchases) <= SAMPLE_SIZE else purchases.take(_drawn(len(purchases)))

    def period_after(day: int) -> _Period:
        histories = histories_at(sample, day, horizon)
        model = fit_purchase_model(sample, histories)
        expected = model.expect(histories, horizon)
        outcome = sample.totals(histories.rows, day, horizon)
        lesson = learn(expected, outcome) if day < cut else None
        return _Period(histories, model, expected, outcome, lesson)

    end = _end_of_orders(sample, cut)
    earlier = [end - horizon * back for back in range(1, _CHECKS + _LESSONS + 1)]
    history = {day: sample.days_of_history(day) for day in earlier}
    teaching = [day for day in earlier if history[day] >= horizon / 2]
    periods = parallel_map(period_after, [cut, *teaching])

    # A check also needs about a horizon before its cut, for "the same as last period".
    backtests = [
        _backtest(periods[back:], sample, horizon)
        for back, day in enumerate(teaching[:_CHECKS], start=1)
        if history[day] >= 0.9 * horizon
    ]
    return FittedForecast(_forecaster(periods, horizon), backtests, sample)


def _drawn(customers: int) -> Ints:
    return np.sort(np.random.default_rng(0).choice(customers, SAMPLE_SIZE, replace=False))


def _end_of_orders(sample: Purchases, cut: int) -> int:
    """The cut, or the last day with a purchase if the export must have ended there.

    Periods after that would teach and check the forecast against orders that are just missing.
    """
    days = sample.day[(sample.orders > 0) & (sample.day <= cut)]
    last = int(days.max()) if len(days) else cut
    missing = (cut - last) * np.count_nonzero(days > last - 90) / 90
    return last if cut - last > 7 and missing > 20 else cut


def _forecaster(periods: list[_Period], horizon: int) -> Forecaster:
    """For the first of these periods. The others precede it."""
    now, histories = periods[0], periods[0].histories
    # The first yearly renewals surprised the model, which now expects them by itself.
    lessons = [
        period.lesson
        for period in periods[1 : _LESSONS + 1]
        if period.lesson and period.model.rhythm.has_yearly_plan >= now.model.rhythm.has_yearly_plan
    ]
    orders_a_day = float((histories.orders.sum() + 1) / ((histories.repeats + 1).sum() + 1))
    return Forecaster(horizon, now.model, fit_correction(lessons, now.expected), orders_a_day)


def _backtest(periods: list[_Period], sample: Purchases, horizon: int) -> Backtest:
    then, histories = periods[0], periods[0].histories
    return Backtest(
        histories,
        _forecaster(periods, horizon).finish(histories, then.expected),
        then.outcome,
        last_period=sample.totals(histories.rows, histories.cut - horizon, horizon),
    )
