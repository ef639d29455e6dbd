"""What a name says after its kind: worth, orders, time away, and the level of another feature."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from segmentry.measures.builtin import FREQUENCY, RECENCY, SPENDING
from segmentry.profiles.names.claims import Claim, Flags, SortedCustomers
from segmentry.profiles.names.standing import Standing
from segmentry.profiles.statistics import MeasureProfile
from segmentry.profiles.traits import LEVELS, level_words, words_for
from segmentry.profiles.wording import exact

_AMOUNTS = [1, 2, 3, 5, 7] + [n * 10**power for power in range(9) for n in (10, 15, 20, 30, 50, 70)]
_ORDERS = (*range(2, 11), 12, 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 300, 500)
_PERIODS = {
    "a week": 7,
    "2 weeks": 14,
    "a month": 30,
    "2 months": 60,
    "3 months": 91,
    "6 months": 182,
    "9 months": 273,
    "a year": 365,
    "18 months": 547,
    "2 years": 730,
    "3 years": 1095,
}


def high_value(standing: Standing) -> Claim:
    return Claim("high value", lambda: standing.is_high_value, SPENDING.name)


def mid_to_high_value(standing: Standing) -> Claim:
    median = standing.median_spending
    return Claim("mid to high value", lambda: standing.spending > median, SPENDING.name)


def low_value(standing: Standing) -> Claim:
    return Claim("low value", lambda: standing.is_low_value, SPENDING.name)


def in_words(standing: Standing) -> list[Claim]:
    """Further claims that tell two segments of one kind apart, the most useful first."""
    return [
        Claim("bought once", lambda: standing.bought_once, FREQUENCY.name),
        Claim("mid value", lambda: standing.is_mid_value, SPENDING.name),
    ]


def in_figures(standing: Standing) -> Iterator[Claim]:
    """Round bounds, for segments that words cannot tell apart."""
    spending, orders, recency = standing.spending, standing.orders, standing.recency
    for amount in _AMOUNTS:
        over, under = partial(np.greater, spending, amount), partial(np.less, spending, amount)
        yield Claim(f"spent over {exact(amount)}", over, SPENDING.name)
        yield Claim(f"spent under {exact(amount)}", under, SPENDING.name)
    for period, days in _PERIODS.items():
        over, within = partial(np.greater, recency, days), partial(np.less_equal, recency, days)
        yield Claim(f"away over {period}", over, RECENCY.name)
        yield Claim(f"bought within {period}", within, RECENCY.name)
    for count in _ORDERS:
        over, under = partial(np.greater_equal, orders, count), partial(np.less, orders, count)
        yield Claim(f"{count}+ orders", over, FREQUENCY.name)
        yield Claim(f"under {count} orders", under, FREQUENCY.name)


def levels_of(profile: MeasureProfile, membership: SortedCustomers) -> dict[str, Claim]:
    """A claim for each level of a measure, such as `high annual income`."""
    return {
        level: Claim(
            level_words(profile, words_for(profile), level),
            partial(_is_at, level, profile, membership),
            profile.name,
        )
        for level in LEVELS
    }


def _is_at(level: str, profile: MeasureProfile, membership: SortedCustomers) -> Flags:
    values, overall = membership.column(profile.name), profile.overall
    # Where most customers share the highest value, as with a flag, that value is still high.
    is_high = (values > overall.median) | (values == overall.maximum)
    is_low = (values < overall.median) | (values == overall.minimum)
    flags: dict[str, Flags] = {
        "no": (values == 0) & (overall.minimum == 0),
        "very low": is_low & (values <= overall.p25),
        "very high": is_high & (values >= overall.p75),
        "low": is_low,
        "high": is_high,
        "medium": (values >= overall.p25) & (values <= overall.p75),
        "low to mid": values < overall.p75,
        "mid to high": values > overall.p25,
    }
    return flags[level]
