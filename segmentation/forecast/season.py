"""The shop's busy and quiet times: how fast customers buy on each day, and how much at a time.

Each fortnight's purchases are set against what a model without seasons expects of it. A Gaussian
process splits the logs of those ratios into a yearly pattern, a drifting level and noise, and
carries the first two forward. How large each part is comes from the shop's own data, so a shop
without seasons gets none. The latest weeks may also hold a burst, such as a campaign, which passes.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from segmentry.cluster.arrays import Floats, Ints
from segmentry.forecast.mbg_nbd import MbgNbd
from segmentry.forecast.purchases import Histories, Purchases

YEAR = 365.25
# With less history, a season cannot be told from a trend.
SHORTEST_HISTORY = 330

_FORTNIGHT = 14
_MOST_FORTNIGHTS = 80  # Three years. From 100 rows up, OpenBLAS would solve with threads.
_FORTNIGHTS_AHEAD = 80
_COHORT_DAYS = 30
# Standard deviations, in logs, of the yearly pattern, the level and the noise. The result is the
# mean over all of these, weighted by how well each explains the past.
_SIZES = np.array(list(product((0, 0.07, 0.15, 0.3, 0.6), (0, 0.08, 0.2), (0.02, 0.08, 0.25))))
_LEVEL_MEMORY_DAYS = 500
# A burst raises up to three fortnights in a row, among the latest seven, by one factor. These are
# the chance that there is one, and the standard deviation of the factor's log.
_BURST_CHANCE, _BURST_SIZE = 0.2, 0.5
_RECENT = 7
_BURSTS = np.array(
    [
        [start <= own < start + length for own in range(_RECENT)]
        for length in (1, 2, 3)
        for start in range(_RECENT - length + 1)
    ],
    float,
)


@dataclass(frozen=True)
class Season:
    """Multiples of the usual, a fortnight apart, from before the cut to years after it."""

    first_day: float = 0.0
    paces: tuple[float, ...] = (1.0,)
    values: tuple[float, ...] = (1.0,)

    @property
    def is_known(self) -> bool:
        return len(self.paces) > 1

    def pace(self, days: Ints) -> Floats:
        """How fast customers buy on each of these days."""
        return self._on(days, self.paces)

    def value(self, days: Ints) -> Floats:
        """How large purchases are on each of these days."""
        return self._on(days, self.values)

    def _on(self, days: Ints, multiples: tuple[float, ...]) -> Floats:
        middles = self.first_day + _FORTNIGHT * np.arange(len(multiples))
        return np.asarray(np.interp(days, middles, multiples))


def fit_season(purchases: Purchases, histories: Histories, timing: MbgNbd, value: Floats) -> Season:
    """`value` is each customer's usual amount. `timing` was fitted without seasons."""
    cut = histories.cut
    count = min((cut - int(histories.first.min())) // _FORTNIGHT + 1, _MOST_FORTNIGHTS)
    edges = cut - _FORTNIGHT * np.arange(count, -1, -1)

    place = np.zeros(len(purchases), np.int64)
    place[histories.rows] = np.arange(len(histories.rows))
    rows = np.flatnonzero(
        (purchases.orders > 0) & (purchases.day > edges[0]) & (purchases.day <= cut)
    )
    rows = rows[purchases.day[rows] > histories.first[place[purchases.customer[rows]]]]
    # Fortnights say nothing where orders are this rare, or are all dated the first of a month.
    if len(np.unique(purchases.day[rows])) < 1.25 * count:
        return Season()
    buyer = place[purchases.customer[rows]]
    fortnight = (purchases.day[rows] - edges[0] - 1) // _FORTNIGHT

    actual = np.bincount(fortnight, minlength=count).astype(float)
    expected = _expected_repeats(histories, timing, edges, buyer, actual)
    # One huge order must not make a season.
    sizes = np.clip(purchases.amount[rows] / value[buyer], 0, 3)
    total_sizes = np.bincount(fortnight, sizes, count).astype(float)
    values = _carried_forward(total_sizes, actual * sizes.mean(), dispersion=0.3, scale=0.3)

    is_open = ~_interruptions(actual, expected)
    expected *= (actual[is_open].sum() + 1) / (expected[is_open].sum() + 1)
    paces = _carried_forward(actual * is_open, expected * is_open, dispersion=1.5, scale=1)
    paces[:count] = np.where(is_open, paces[:count], (actual + 0.5) / (expected + 0.5))
    first_day = float(edges[0] + (_FORTNIGHT + 1) / 2)
    return Season(first_day, tuple(paces.tolist()), tuple(values.tolist()))


def _interruptions(actual: Floats, expected: Floats) -> NDArray[np.bool_]:
    """The fortnights of a closure or of a missing file, which say nothing about the future.

    They are those with next to no purchases, and their neighbours, unless the same weeks of the
    year before or after were quiet too.
    """
    is_judged = expected >= 12
    is_quiet = np.pad(is_judged & (actual < 0.35 * expected), 26)
    is_empty = is_judged & (actual < 0.05 * expected) & ~is_quiet[:-52] & ~is_quiet[52:]
    is_empty = np.pad(is_empty, 1)
    return is_empty[:-2] | is_empty[1:-1] | is_empty[2:]


def _expected_repeats(
    histories: Histories, timing: MbgNbd, edges: Ints, buyer: Ints, actual: Floats
) -> Floats:
    """The repeat purchases in each fortnight, were there no seasons.

    Each month's new customers get a level of their own. Otherwise the first weeks of an export,
    whose "new" customers are the shop's old regulars, would look like a busy season.
    """
    first_days, first_of, joined = np.unique(
        histories.first, return_inverse=True, return_counts=True
    )
    ages = np.arange(histories.cut - first_days[0] + 1.0)
    by_age = timing.purchases_if_alive(np.zeros(len(ages), np.int64), np.zeros(len(ages)), ages)
    by_age *= timing.b / (timing.a + timing.b)
    by_first_day = joined[:, None] * np.diff(by_age[np.maximum(edges - first_days[:, None], 0)])

    months = (first_days - first_days[0]) // _COHORT_DAYS
    _, openers, cohort = np.unique(months, return_index=True, return_inverse=True)
    by_cohort = np.add.reduceat(by_first_day, openers)
    bought = np.bincount(cohort[first_of[buyer]], minlength=len(openers))
    pace = np.ones(len(actual))
    for _ in range(8):  # Iterative proportional fitting, with ten purchases' worth of doubt.
        expected = ((bought + 10) / (by_cohort @ pace + 10)) @ by_cohort
        expected *= actual.sum() / expected.sum()
        pace = (actual + 10) / (expected + 10)
    return np.asarray(expected)


def _carried_forward(actual: Floats, expected: Floats, dispersion: float, scale: float) -> Floats:
    """The ratio of actual to expected without its noise, for the past and the fortnights ahead.

    `dispersion` is the variance of a fortnight's total over its mean. `scale` multiplies `_SIZES`.
    """
    past = np.arange(len(actual))
    ratios = np.log((actual + 2) / (expected + 2))
    lags = _FORTNIGHT * np.arange(len(past) + _FORTNIGHTS_AHEAD)
    # Half of the yearly pattern may change within weeks, and half only over months.
    turn = np.sin(np.pi * lags / YEAR) ** 2
    yearly = (np.exp(-2 * turn / 0.35**2) + np.exp(-2 * turn / 1.2**2)) / 2
    parts = np.stack([yearly, np.exp(-lags / _LEVEL_MEMORY_DAYS), lags == 0])
    variances = (scale * _SIZES) ** 2
    apart = np.abs(np.arange(len(lags))[:, None] - past)

    # The 1 leaves the overall mean free.
    covariances = (variances @ parts + 1)[:, apart[past]]
    covariances[:, past, past] += dispersion / ((actual + expected) / 2 + 0.01)
    solved, burst = _weighed(covariances, ratios, scale * _BURST_SIZE)
    logs = np.einsum("pij,pj->i", parts[:, apart], variances.T @ solved)
    logs[past[-_RECENT:]] += burst
    multiples = np.exp(logs)
    return np.asarray(multiples / np.average(multiples[past], weights=expected + 1e-9))


def _weighed(covariances: Floats, ratios: Floats, burst_size: float) -> tuple[Floats, Floats]:
    """Averages over every size of the parts and every burst, or none, by its chance given `ratios`.

    Gives (sizes, fortnights): each covariance's inverse times the ratios less the burst, weighted
    by its chance. And then the burst in each of the latest fortnights.
    """
    latest = np.eye(len(ratios))[:, -_RECENT:]
    both = np.linalg.solve(covariances, np.column_stack([ratios, latest]))
    solved, by_latest = both[..., 0], both[..., 1:]
    evidence = -(solved @ ratios + np.linalg.slogdet(covariances).logabsdet) / 2

    # A burst adds a matrix of rank one to the covariance, which Sherman-Morrison inverts.
    excess = solved[:, -_RECENT:] @ _BURSTS.T
    precision = np.einsum("bi,sij,bj->sb", _BURSTS, by_latest[:, -_RECENT:], _BURSTS)
    heights = excess / (precision + burst_size**-2)
    gain = (heights * excess - np.log1p(precision * burst_size**2)) / 2
    gain[heights < 0] = -np.inf  # A fall is believed at once: hoping it away costs a shop more.
    prior = np.log(_BURST_CHANCE / (1 - _BURST_CHANCE) / len(_BURSTS))
    logs = np.column_stack([evidence, evidence[:, None] + gain + prior])
    chances = np.exp(logs - logs.max())
    chances /= chances.sum()

    bursts = (chances[:, 1:] * heights) @ _BURSTS
    weighted = chances.sum(axis=1)[:, None] * solved - np.einsum("sij,sj->si", by_latest, bursts)
    return weighted, bursts.sum(axis=0)
