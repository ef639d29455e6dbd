"""The forecast before its correction: MBG/NBD, rhythm, Gamma-Gamma and the season together.

MBG/NBD runs on a clock that goes faster in the busy season. So a silent December says more about
a customer than a silent January, and the quarter before Christmas is a longer horizon.
"""

from dataclasses import dataclass

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.forecast.gamma_gamma import GammaGamma, fit_gamma_gamma
from segmentry.forecast.mbg_nbd import MbgNbd, fit_mbg_nbd
from segmentry.forecast.purchases import Histories, Purchases
from segmentry.forecast.rhythm import Rhythm, fit_rhythm
from segmentry.forecast.season import SHORTEST_HISTORY, Season, fit_season

_HALF_LIVES = (30, 90, 270)
_REMEMBERED_DAYS = 10 * max(_HALF_LIVES)
_LEAST_CHANCE = 1e-4


@dataclass(frozen=True)
class Expectations:
    """Row for row with some Histories. Purchases are days with an order."""

    chance: Floats
    purchases: Floats
    usual_purchases: Floats
    """At the pace that the customer kept while they were buying."""
    value: Floats
    """The amount of one purchase."""
    signs: Floats
    """(signs, customers): what the correction may learn from."""
    knows_season: bool


@dataclass(frozen=True)
class PurchaseModel:
    timing: MbgNbd
    rhythm: Rhythm
    amounts: GammaGamma
    season: Season
    repeat_to_first: float
    """A repeat purchase's size over a first one's, which trials and welcome offers set apart."""

    def expect(self, histories: Histories, horizon: int) -> Expectations:
        repeats, cut = histories.repeats, histories.cut
        ahead = np.arange(cut + 1, cut + horizon + 1)
        reach = float(self.season.pace(ahead).sum())
        active, age = _on_the_clock(histories, self.season)
        alive, rate = self.timing.alive(repeats, active, age), self.timing.rate(repeats, age)
        chance = alive * self.timing.chance_if_alive(repeats, age, reach)
        purchases = alive * self.timing.purchases_if_alive(repeats, age, reach)

        regular = self.rhythm.predict(histories, horizon)
        chance += regular.regularity * (regular.chance - chance)
        chance = np.clip(chance, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
        purchases += regular.regularity * (regular.purchases - purchases) + _LEAST_CHANCE
        spent = _as_repeats(histories, self.repeat_to_first)
        value = self.amounts.value(repeats + 1, spent)

        # The constants keep a sign from running away where its figure is near 0.
        signs = [
            np.log(purchases + 0.02),
            np.log(alive + 0.02),
            np.log((regular.chance + 0.05) / (chance + 0.05)),
            np.log(cut - histories.last + 15),
            np.log(repeats + 1),
            repeats == 0,
            np.log(value),
            np.log(spent / ((repeats + 1) * value) + 0.5),
            *np.log((histories.weighted_repeats + 0.5) / self._foreseen(histories, horizon, rate)),
        ]
        value *= np.average(self.season.value(ahead), weights=self.season.pace(ahead))
        # A silence must not lower the usual pace, beyond the one gap that is to be expected.
        buying = np.minimum(age, active + 1 / self.timing.rate(repeats, active))
        usual = self.timing.rate(repeats, buying) * reach
        usual += regular.regularity * (regular.due - usual)
        return Expectations(chance, purchases, usual, value, np.stack(signs), self.season.is_known)

    def _foreseen(self, histories: Histories, horizon: int, rate: Floats) -> Floats:
        """What `weighted_repeats` would be at an even rate, plus a half."""
        weights = _recency_weights(horizon)
        pace = self.season.pace(histories.cut - np.arange(len(weights)))
        exposure = np.cumsum(np.r_[np.zeros((1, weights.shape[1])), weights * pace[:, None]], 0).T
        days = np.minimum(histories.cut - histories.first, len(weights))
        return np.asarray(exposure.take(days, axis=1) * rate + 0.5)


def histories_at(purchases: Purchases, cut: int, horizon: int) -> Histories:
    return purchases.histories(cut, _recency_weights(horizon))


def fit_purchase_model(purchases: Purchases, histories: Histories) -> PurchaseModel:
    """Nothing in `purchases` after the histories' cut is used."""
    repeats, ratio = histories.repeats, _repeat_to_first(histories)
    spent = _as_repeats(histories, ratio)
    amounts, season = fit_gamma_gamma(repeats + 1, spent), Season()
    timing = fit_mbg_nbd(repeats, *_on_the_clock(histories, season))
    if purchases.days_of_history(histories.cut) >= SHORTEST_HISTORY:
        season = fit_season(purchases, histories, timing, amounts.value(repeats + 1, spent))
        timing = fit_mbg_nbd(repeats, *_on_the_clock(histories, season), start=timing)
    return PurchaseModel(timing, fit_rhythm(histories, timing), amounts, season, ratio)


def _on_the_clock(histories: Histories, season: Season) -> tuple[Floats, Floats]:
    """The time from each first purchase to the last, and to the cut, in days of usual pace."""
    longest = histories.cut - histories.first.min(initial=histories.cut)
    ago = np.r_[0, season.pace(histories.cut - np.arange(longest)).cumsum()]
    age = ago[histories.cut - histories.first]
    return age - ago[histories.cut - histories.last], age


def _recency_weights(horizon: int) -> Floats:
    """(days before the cut, 4): three half-lives, and the horizon's own weeks a year earlier."""
    ago = np.arange(_REMEMBERED_DAYS)
    same_weeks = (ago < 365) & (ago >= 365 - horizon)
    return np.column_stack([*(np.exp2(-ago / days) for days in _HALF_LIVES), same_weeks])


def _repeat_to_first(histories: Histories) -> float:
    """Among those who came back. A ratio that is within chance of 1 is drawn to 1."""
    returned = (histories.repeats > 0) & (histories.spent > 0)
    if returned.sum() < 10:
        return 1.0
    first, spent = histories.first_spent[returned], histories.spent[returned]
    repeats = histories.repeats[returned]
    # The largest customers count as if they spent no more at a time than the top twentieth.
    mean = spent / (repeats + 1)
    scale = np.minimum(np.quantile(mean, 0.95) / mean, 1)
    first, later = scale * first, scale * (spent - first) / repeats
    usual = float(np.mean(scale * mean))
    log_ratio = np.log((later.sum() + usual) / (first.sum() + usual))
    doubt = 4 * np.var((later - first) / usual) / len(first) + 1e-6
    return float(np.exp(log_ratio**3 / (log_ratio**2 + doubt)))


def _as_repeats(histories: Histories, repeat_to_first: float) -> Floats:
    """Each customer's spending, had their first purchase been the size of a repeat one."""
    return histories.spent + (repeat_to_first - 1) * histories.first_spent
