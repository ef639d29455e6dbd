"""Customers who buy at regular intervals, such as subscribers.

MBG/NBD takes purchases to come at random, so it cannot see that a renewal is due, or was missed.
Here each customer's gaps are log-logistic, with a centre and a spread of their own that are drawn
to their plan's. They leave as in MBG/NBD.

A shop of regulars may have several plans, such as monthly and yearly. A customer's gaps tell which
is theirs, and until they have one, the size of their first purchase does.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from segmentry.cluster.arrays import Floats, Ints
from segmentry.forecast.likelihood import logistic, maximize
from segmentry.forecast.mbg_nbd import DROPOUT_GUESS, MbgNbd, weigh_dropout
from segmentry.forecast.purchases import Histories

# The variance of log gaps from which a customer has no rhythm. Random purchases give 1 to 1.6.
_IRREGULAR = 0.4
# Dates are whole days and months differ in length, so no rhythm is exact.
_LEAST_VARIANCE = 0.003
_LEAST_BETWEEN = 0.01
_FEWEST_REGULARS = 20
# The mean gaps, in days, that part weekly from monthly, quarterly and yearly plans.
_PLAN_EDGES = (20, 75, 250)
_FEWEST_IN_A_PLAN = 5
_NEVER = 12.0  # A log gap of centuries.
# First purchases are put in bands, two to a doubling. A customer counts this much in the next band.
_NEXT_BAND = 0.15


@dataclass(frozen=True)
class Gaps:
    """The distribution of each customer's next gap, in days."""

    center: Floats
    """Of its log, as is `scale`."""
    scale: Floats
    mean: Floats

    def chance_above(self, days: Floats) -> Floats:
        return logistic((self.center - np.log(days)) / self.scale) + 1e-12


@dataclass(frozen=True)
class RhythmForecast:
    chance: Floats
    purchases: Floats
    due: Floats
    """The purchases that are overdue or fall due in the horizon, were nobody to leave."""
    regularity: Floats
    """From 0 for purchases at random to 1 for clockwork."""


@dataclass(frozen=True)
class Plan:
    """Customers who buy about equally often."""

    log_gap: float
    """The mean of their mean log gaps."""
    between: float
    """The variance of those means."""
    a: float
    b: float
    shares: tuple[float, ...] = (1.0,)
    """In proportion to its share of the new customers in each band."""

    def gaps(self, histories: Histories, variance: Floats) -> Gaps:
        doubt = 1 / (1 / self.between + histories.repeats / variance)
        center = doubt * (self.log_gap / self.between + histories.log_gaps / variance)
        scale = np.sqrt(3 * (variance + doubt)) / np.pi
        return Gaps(center, scale, mean=np.exp(center + variance / 2))

    def predict(self, histories: Histories, variance: Floats, horizon: int) -> tuple[Floats, ...]:
        """The chance, the purchases and those due, and then how likely the silence is."""
        gaps, silence = self.gaps(histories, variance), _silence(histories)
        so_far, to_the_end = gaps.chance_above(silence), gaps.chance_above(silence + horizon)
        stays = self.b + histories.repeats
        silent = self.a / stays + so_far
        chance = (so_far - to_the_end) / silent
        # The gaps that fit in after the next purchase. Before each, the customer may leave.
        further = np.maximum((horizon - np.maximum(gaps.mean - silence, 0)) / gaps.mean - 0.5, 0)
        leaving = self.a / (self.a + stays + 1)
        later = (1 - 1 / leaving) * np.expm1(further * np.log1p(-leaving))
        due = (1 - to_the_end) * np.clip(horizon / gaps.mean, 1, 1 + further)
        return chance, chance * (1 + later), due, silent * stays / (self.a + stays)


@dataclass(frozen=True)
class Rhythm:
    within: float
    """The variance of one customer's log gaps."""
    plans: tuple[Plan, ...]
    first_band: int = 0

    @property
    def has_yearly_plan(self) -> bool:
        """Beside another."""
        return len(self.plans) > 1 and np.log(_PLAN_EDGES[-1]) < self.plans[-1].log_gap < _NEVER

    def variance(self, histories: Histories) -> Floats:
        """Of each customer's log gaps."""
        scatter = _scatter(histories) + self.within
        return np.asarray(scatter / np.maximum(histories.repeats, 1) + _LEAST_VARIANCE)

    def memberships(self, histories: Histories, variance: Floats) -> Floats:
        """(plans, customers): in proportion to the chance of each plan, before the silence."""
        bands = _bands(histories) - self.first_band
        counts, logs = np.maximum(histories.repeats, 1), []
        for plan in self.plans:
            spread = plan.between + variance / counts
            misfit = (histories.log_gaps / counts - plan.log_gap) ** 2 / spread + np.log(spread)
            prior = np.log(plan.shares).take(bands, mode="clip")
            logs.append(prior - (histories.repeats > 0) * misfit / 2)
        return np.asarray(np.exp(logs - np.max(logs, axis=0)))

    def predict(self, histories: Histories, horizon: int) -> RhythmForecast:
        variance = self.variance(histories)
        by_plan = [plan.predict(histories, variance, horizon) for plan in self.plans]
        chance, purchases, due, _ = by_plan[0]
        if len(by_plan) > 1:
            figures = np.stack(by_plan, axis=1)
            weights = self.memberships(histories, variance) * figures[-1]
            chance, purchases, due = (figures[:-1] * weights).sum(axis=1) / weights.sum(axis=0)
        return RhythmForecast(chance, purchases, due, _regularity(variance))


def fit_rhythm(histories: Histories, timing: MbgNbd) -> Rhythm:
    """The gaps by the method of moments, then the regular customers' leaving by likelihood."""
    has_gaps = histories.repeats > 0
    if not has_gaps.any():
        return Rhythm(1.0, (Plan(np.log(timing.alpha / timing.r), 1.0, timing.a, timing.b),))
    within = float((_scatter(histories).sum() + 1) / ((histories.repeats[has_gaps] - 1).sum() + 1))
    rhythm = Rhythm(within, (_plan_of(histories, has_gaps, within, timing),))
    # Unless those with one purchase count too, the regulars are survivors and leave too seldom.
    if within > _IRREGULAR / 2:
        return rhythm

    rhythm = _with_plans(rhythm, histories, timing)
    variance = rhythm.variance(histories)
    likeliest = rhythm.memberships(histories, variance).argmax(axis=0)
    is_regular = variance < _IRREGULAR / 2
    plans = (
        _with_leaving(plan, histories, variance, is_regular & (likeliest == i))
        for i, plan in enumerate(rhythm.plans)
    )
    return replace(rhythm, plans=tuple(plans))


def _plan_of(
    histories: Histories, is_member: NDArray[np.bool_], within: float, timing: MbgNbd
) -> Plan:
    counts = histories.repeats[is_member]
    means = histories.log_gaps[is_member] / counts
    between = max(float(means.var() - within * (1 / counts).mean()), _LEAST_BETWEEN)
    return Plan(float(means.mean()), between, timing.a, timing.b)


def _with_plans(rhythm: Rhythm, histories: Histories, timing: MbgNbd) -> Rhythm:
    """Unchanged unless at least two plans have enough customers."""
    means = histories.log_gaps / np.maximum(histories.repeats, 1)
    kinds = np.where(histories.repeats > 0, np.searchsorted(np.log(_PLAN_EDGES), means), -1)
    bands = _bands(histories)
    first_band = int(bands.min())
    bands -= first_band
    every = np.arange(bands.max() + 1)
    nearness = _NEXT_BAND ** np.minimum(np.abs(every[:, None] - every), 100)

    def near(is_counted: NDArray[np.bool_]) -> Floats:
        counts = np.bincount(bands[is_counted], minlength=len(every))
        return np.asarray((nearness * counts).sum(axis=1))

    plans = []
    for kind in range(len(_PLAN_EDGES) + 1):
        if (is_member := kinds == kind).sum() >= _FEWEST_IN_A_PLAN:
            plan = _plan_of(histories, is_member, rhythm.within, timing)
            # Only those who came at least one gap ago can have shown that it is their plan.
            could_show = is_member | (histories.cut - histories.first > np.exp(plan.log_gap))
            plans.append(replace(plan, shares=tuple((near(is_member) / near(could_show)).tolist())))
    if plans and plans[-1].log_gap < np.log(_PLAN_EDGES[-1]):
        plans += _paid_once(plans, bands, timing)
    return Rhythm(rhythm.within, tuple(plans), first_band) if len(plans) > 1 else rhythm


def _paid_once(plans: list[Plan], bands: Ints, timing: MbgNbd) -> list[Plan]:
    """A plan for the sizes of first purchase after which under half as many return as usual.

    Those are lifetime deals, or yearly plans that nobody has had to renew yet.
    """
    returning = np.sum([plan.shares for plan in plans], axis=0)
    shares = np.maximum(returning[bands].mean() - 2 * returning, 0)
    if np.count_nonzero(shares[bands]) < _FEWEST_IN_A_PLAN:
        return []
    return [Plan(_NEVER, _LEAST_BETWEEN, timing.a, timing.b, tuple((shares + 1e-300).tolist()))]


def _with_leaving(
    plan: Plan, histories: Histories, variance: Floats, is_member: NDArray[np.bool_]
) -> Plan:
    if is_member.sum() < _FEWEST_REGULARS:
        return plan
    repeats = histories.repeats[is_member]
    surprise = -np.log(plan.gaps(histories, variance).chance_above(_silence(histories))[is_member])

    def log_likelihood(parameters: Floats) -> tuple[float, Floats]:
        terms = weigh_dropout(parameters[0], parameters[1], repeats, surprise)
        return terms.log_likelihood, terms.gradient

    a, b = maximize(log_likelihood, DROPOUT_GUESS, len(repeats))
    return replace(plan, a=a, b=b)


def _regularity(variance: Floats) -> Floats:
    return np.asarray(np.maximum(1 - variance / _IRREGULAR, 0))


def _bands(histories: Histories) -> Ints:
    return np.asarray(np.floor(2 * np.log2(histories.first_spent + 0.01)), np.int64)


def _scatter(histories: Histories) -> Floats:
    """The sum of squares of each customer's log gaps about their mean."""
    explained = histories.log_gaps**2 / np.maximum(histories.repeats, 1)
    return np.asarray(np.maximum(histories.squared_log_gaps - explained, 0))


def _silence(histories: Histories) -> Floats:
    """Days since the last purchase, which was at noon on average."""
    return np.asarray(histories.cut - histories.last + 0.5)
