"""Ways in which a shop's next export can differ: broken ones, and sound ones that look odd.

Each takes the true export, in the columns of benchmarks/shops.py and sorted by date, and the day
of the run before.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

Export = Callable[[pd.DataFrame, pd.Timestamp], pd.DataFrame]


def _days(lines: pd.DataFrame, end: pd.Timestamp, days: int) -> pd.Series:
    """Which lines are of the so many days that end with `end`."""
    day = lines.order_date.dt.normalize()
    return (day > end - pd.Timedelta(days=days)) & (day <= end)


def _last(lines: pd.DataFrame) -> pd.Timestamp:
    return lines.order_date.max().normalize()


def _new(lines: pd.DataFrame, seen: pd.Timestamp) -> pd.Series:
    return lines.order_date.dt.normalize() > seen


def _some(ids: pd.Series, share: float) -> pd.Series:
    """The lines of a random share of the ids."""
    distinct = ids.drop_duplicates()
    return ids.isin(distinct[np.random.default_rng(0).random(len(distinct)) < share])


def _relabelled(lines: pd.DataFrame, column: str, prefix: str, chosen: pd.Series) -> pd.DataFrame:
    ids = lines[column].astype(str)
    return lines.assign(**{column: ids.mask(chosen, prefix + ids)})


def _again(lines: pd.DataFrame, chosen: pd.Series, prefix: str) -> pd.DataFrame:
    """Some lines a second time, with the prefix before their order ids."""
    copies = lines[chosen].assign(order_id=prefix + lines.order_id[chosen].astype(str))
    return pd.concat([lines.astype({"order_id": str}), copies], ignore_index=True)


def _times(lines: pd.DataFrame, chosen: pd.Series, factor: float) -> pd.DataFrame:
    return lines.assign(amount=lines.amount.mask(chosen, (lines.amount * factor).round(4)))


def _all(lines: pd.DataFrame) -> pd.Series:
    return pd.Series(True, lines.index)


def lost(lines: pd.DataFrame, seen: pd.Timestamp, days: int, ago: int) -> pd.DataFrame:
    return lines[~_days(lines, seen - pd.Timedelta(days=ago), days)]


def revalued_end(lines: pd.DataFrame, _: pd.Timestamp, days: int, factor: float) -> pd.DataFrame:
    return _times(lines, _days(lines, _last(lines), days), factor)


def rolling(lines: pd.DataFrame, _: pd.Timestamp, *, by_month: bool = False) -> pd.DataFrame:
    start = _last(lines) - pd.DateOffset(months=24)
    return lines[lines.order_date >= (start.replace(day=1) if by_month else start)]


def rush(lines: pd.DataFrame, seen: pd.Timestamp, newcomers: int, value: float) -> pd.DataFrame:
    """The newest days with twice the orders, and so many newcomers for each of their customers."""
    is_new = _new(lines, seen)
    parts = [_again(_times(lines, is_new, value), is_new, "9")]
    for i in range(newcomers):
        own = _times(lines, is_new, value)[is_new]
        own = _relabelled(own, "customer_id", f"7{i}0", _all(own))
        parts.append(_relabelled(own, "order_id", f"8{i}0", _all(own)))
    return pd.concat(parts, ignore_index=True).astype({"customer_id": str})


def refunded(lines: pd.DataFrame, seen: pd.Timestamp, *, is_dated_today: bool) -> pd.DataFrame:
    """A fifth of the orders of the last two months that the run before saw."""
    chosen = _days(lines, seen, 60) & _some(lines.order_id, 0.2) & (lines.amount > 0)
    refunds = lines[chosen].assign(amount=-lines.amount[chosen])
    if is_dated_today:
        refunds = refunds.assign(order_date=lines.order_date.max())
    return pd.concat([lines, refunds], ignore_index=True)


BROKEN: dict[str, dict[str, Export]] = {
    "History has shrunk": {
        "the first 55% of rows": lambda x, _: x[: int(0.55 * len(x))],
        "the last 55% of rows": lambda x, _: x[int(0.45 * len(x)) :],
        "a random 55% of rows": lambda x, _: x.sample(frac=0.55, random_state=0),
        "55% of the customers": lambda x, _: x[_some(x.customer_id, 0.55)],
        "85% of the orders": lambda x, _: x[_some(x.order_id, 0.85)],
        "the last 6 months only": lambda x, _: x[_days(x, _last(x), 182)],
    },
    "History has doubled": {
        "every row twice": lambda x, _: _again(x, _all(x), ""),
        "again under other order ids": lambda x, _: _again(x, _all(x), "9"),
        "a quarter again under other ids": lambda x, seen: _again(x, _days(x, seen, 91), "9"),
        "every amount doubled": lambda x, _: _times(x, _all(x), 2),
    },
    "A stretch is lost": {
        "a month, 3 months back": partial(lost, days=30, ago=90),
        "a week, 4 months back": partial(lost, days=7, ago=110),
        "the fortnight before the last run": partial(lost, days=14, ago=0),
        "a fortnight of the newest days": partial(lost, days=14, ago=-21),
    },
    "Values jump by a unit": {
        "a week times 100": partial(revalued_end, days=7, factor=100),
        "a week divided by 100": partial(revalued_end, days=7, factor=0.01),
        "3 weeks times 10": partial(revalued_end, days=21, factor=10),
        "an old week times 100": lambda x, seen: _times(
            x, _days(x, seen - pd.Timedelta(days=110), 7), 100
        ),
        "everything times 100": lambda x, _: _times(x, _all(x), 100),
    },
    "Ids have changed": {
        "all": lambda x, _: _relabelled(x, "customer_id", "N", _all(x)),
        "of a third of customers": lambda x, _: _relabelled(
            x, "customer_id", "N", _some(x.customer_id, 1 / 3)
        ),
        "since the last run": lambda x, seen: _relabelled(x, "customer_id", "N", _new(x, seen)),
        "in the last fortnight": lambda x, _: _relabelled(
            x, "customer_id", "N", _days(x, _last(x), 14)
        ),
    },
}

SOUND: dict[str, dict[str, Export]] = {
    "Christmas": {"4 times the orders, half as large again": partial(rush, newcomers=2, value=1.5)},
    "A sale": {
        "half price, 3 times the orders": partial(rush, newcomers=1, value=0.5),
        "a week at 70% off": partial(revalued_end, days=7, factor=0.3),
    },
    "Growth": {"5 newcomers for each buyer": partial(rush, newcomers=5, value=1)},
    "Late refunds": {
        "dated today": partial(refunded, is_dated_today=True),
        "dated as their orders": partial(refunded, is_dated_today=False),
        "the orders are dropped": lambda x, seen: x[~(_days(x, seen, 60) & _some(x.order_id, 0.2))],
    },
    "A rolling export": {
        "24 months to the day": rolling,
        "from the first of the month": partial(rolling, by_month=True),
    },
}
