"""An export against what the current run saw of the same days. The past should not have changed.

Each check gives a sentence that names the days and the figures, or None.
"""

from datetime import date, timedelta

import numpy as np

from segmentry.lineage.daily_orders import DailyOrders, highest_stretch
from segmentry.model.scaling import Floats
from segmentry.profiles.wording import counted

# Over all the days together. Late refunds and erased customers stay well inside these.
LEAST_KEPT, MOST_GROWN, MOST_REVALUED = 0.9, 1.25, 1.15
# Within one stretch of days. Some exports drop an order once it is returned, which can take a good
# part of the latest weeks' orders. Orders also reach an export late.
STRETCH_KEPT, STRETCH_KEPT_WHILE_RETURNABLE, RETURNABLE_DAYS = 0.7, 0.4, 60
STRETCH_GROWN, ARRIVING_DAYS = 1.6, 14
STRETCH_VALUE_RISE, STRETCH_VALUE_FALL = 1.5, 3.0
# How far past its limit a count must be, so that a few orders of a small shop hold nothing.
LEAST_ORDERS = 5
LEAST_VALUED_ORDERS = 8


def lost_start(then: DailyOrders, now: DailyOrders) -> str | None:
    """History may start later only as a rolling export does: by as much as it ends later."""
    advance = max((now.last - then.last).days, 0)
    is_by_month = _is_by_month(then) and _is_by_month(now)
    allowed = then.first + timedelta(advance + (31 if is_by_month else 7))
    too_many = then.between(allowed, now.first - timedelta(1)).orders.sum()
    if too_many < LEAST_ORDERS or is_whole_years(now):
        return None
    lost = then.between(then.first, now.first - timedelta(1))
    return f"It starts on {now.first}, and lacks the {lost.orders.sum():,.0f} orders {lost.dates}."


def is_whole_years(days: DailyOrders) -> bool:
    """Whether an export covers the last 24, 36... months, which no accident is likely to give."""
    years = round(len(days) / 365.25)
    return years >= 2 and abs(len(days) - years * 365.25) <= (32 if _is_by_month(days) else 5)


def _is_by_month(days: DailyOrders) -> bool:
    """Whether it may start with a calendar month, whose first days can be without orders."""
    return days.first.day <= 4


def lost_end(then: DailyOrders, now: DailyOrders) -> str | None:
    if now.last >= then.last:
        return None
    lost = then.between(now.last + timedelta(1), then.last)
    orders = counted(int(lost.orders.sum()), "order")
    return f"It ends on {now.last}, and lacks the {orders} {lost.dates}."


def shared_days(then: DailyOrders, now: DailyOrders) -> tuple[date, date]:
    """Less the first and the last, which either export may hold only a part of."""
    return max(then.first, now.first) + timedelta(1), min(then.last, now.last) - timedelta(1)


def lost_orders(then: DailyOrders, now: DailyOrders) -> str | None:
    """Here and below, both cover the same days."""
    kept = np.where(_ages(then) < RETURNABLE_DAYS, STRETCH_KEPT_WHILE_RETURNABLE, STRETCH_KEPT)
    stretch = highest_stretch(kept * then.orders - now.orders)
    if stretch.score >= LEAST_ORDERS:
        return _counts(then.during(stretch), now.during(stretch))
    shortfall = LEAST_KEPT * then.orders.sum() - now.orders.sum()
    return _counts(then, now) if shortfall >= LEAST_ORDERS else None


def gained_orders(then: DailyOrders, now: DailyOrders) -> str | None:
    """A gap that has been filled is a repair, and does not count."""
    is_settled = (_ages(then) >= ARRIVING_DAYS) & (then.orders > 0)
    stretch = highest_stretch(is_settled * (now.orders - STRETCH_GROWN * then.orders))
    if stretch.score >= LEAST_ORDERS:
        return _counts(then.during(stretch), now.during(stretch))
    excess = (is_settled * (now.orders - MOST_GROWN * then.orders)).sum()
    return _counts(then, now) if excess >= LEAST_ORDERS else None


def changed_values(then: DailyOrders, now: DailyOrders) -> str | None:
    """Only days that have about the same orders in both can tell."""
    weights = np.where(abs(now.paid - then.paid) <= 0.1 * then.paid, then.paid, 0)
    rise = now.mean_logs - then.mean_logs
    for beyond in (rise - np.log(STRETCH_VALUE_RISE), -rise - np.log(STRETCH_VALUE_FALL)):
        stretch = highest_stretch(weights * beyond)
        if weights[stretch.start : stretch.stop].sum() >= LEAST_VALUED_ORDERS:
            return _values(then.during(stretch), now.during(stretch))
    if weights.sum() >= LEAST_VALUED_ORDERS and abs(np.average(rise, weights=weights)) > np.log(
        MOST_REVALUED
    ):
        return _values(then, now)
    return None


def changed_revenue(revenue: float, now: DailyOrders, *, is_whole: bool) -> str | None:
    """For a run that stored no days. Unless `now` has all of that run's days, it may have less."""
    found = now.revenue.sum()
    if revenue > 0 and (
        found > MOST_REVALUED * revenue or (is_whole and found < revenue / MOST_REVALUED)
    ):
        return f"Revenue {now.dates} is {found:,.2f}, where it was {revenue:,.2f}."
    return None


def _ages(days: DailyOrders) -> Floats:
    return np.arange(len(days), dtype=np.float64)[::-1]


def _counts(then: DailyOrders, now: DailyOrders) -> str:
    found = counted(int(now.orders.sum()), "order")
    return f"It has {found} {now.dates}, where there were {then.orders.sum():,.0f}."


def _values(then: DailyOrders, now: DailyOrders) -> str:
    return (
        f"The typical order {now.dates} is {now.typical_order:,.2f}, "
        f"where it was {then.typical_order:,.2f}."
    )
