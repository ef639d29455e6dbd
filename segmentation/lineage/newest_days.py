"""An export's newest days, which no run has seen, against the shop's past.

Seasons and sales can change these days a great deal, so only what no trade explains is named.
"""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from segmentry.lineage.daily_orders import DailyOrders, highest_stretch
from segmentry.model.scaling import Floats

PAST = timedelta(400)
LEAST_PAST_ORDERS = 30

# The smallest change of unit is tenfold. A jump must be near that, and also lie beyond what trade
# can do by several standard errors: a season of dear goods, or a sale at 80% off.
UNIT, LEAST_ORDERS = 6.0, 5
TRADE_RISE, TRADE_FALL, STANDARD_ERRORS = 3.0, 5.0, 3.5
# A day or two of bulk orders, or of a giveaway, can be further out.
BRIEF_DAYS, BRIEF_UNIT = 2, 25.0
SHORTEST_GAP, LEAST_EXPECTED = 7, 15
# Returning customers have vanished when under this share of those expected have come.
RETURNED = 0.1


def unit_jump(days: DailyOrders, seen_until: date) -> str | None:
    """Orders that are dearer or cheaper by a unit's worth, as when pounds turn into pence."""
    past = days.between(seen_until - PAST, seen_until)
    newest = days.between(seen_until + timedelta(1), days.last)
    if past.paid.sum() < LEAST_PAST_ORDERS:
        return None
    # Judged by whole days, the spread includes such habits as a day of yearly invoices.
    has_orders = past.paid > 0
    spread = np.sqrt(np.mean((past.paid * (past.mean_logs - past.mean_log) ** 2)[has_orders]))
    for sign, trade in ((1, TRADE_RISE), (-1, TRADE_FALL)):
        usual = max(sign * level for level in _accepted_levels(past))
        stretch = highest_stretch(newest.paid * (sign * newest.mean_logs - usual - np.log(4)))
        odd = newest.during(stretch)
        jump, orders = sign * odd.mean_log - usual, odd.paid.sum()
        margin = (jump - np.log(trade)) * np.sqrt(orders)
        is_certain = orders >= LEAST_ORDERS and margin >= STANDARD_ERRORS * spread
        is_brief = np.count_nonzero(odd.paid) <= BRIEF_DAYS
        if is_certain and jump >= np.log(BRIEF_UNIT if is_brief else UNIT):
            return (
                f"The typical order {odd.dates} is {odd.typical_order:,.2f}, "
                f"against {past.typical_order:,.2f} before."
            )
    return None


def _accepted_levels(past: DailyOrders) -> list[float]:
    """The usual log of an order's value, and that of a new unit that the last run ended in."""
    days = int(np.searchsorted(np.cumsum(past.paid[::-1]), 2 * LEAST_ORDERS))
    latest = past.between(past.last - timedelta(days), past.last).mean_log
    is_new_unit = abs(latest - past.mean_log) >= np.log(4)
    return [past.mean_log, latest] if is_new_unit else [past.mean_log]


def gap_in_orders(days: DailyOrders, seen_until: date, as_of: date) -> DailyOrders | None:
    """The first of the newest runs of days without an order that the shop's past cannot explain."""
    span = days.between(max(days.first, seen_until - PAST), as_of)
    dates = np.datetime64(span.first) + np.arange(len(span))
    into_year = (dates - dates.astype("datetime64[Y]")).astype(int)
    is_trading = (into_year >= 6) & (into_year < 355)  # Many shops close around New Year.
    dates, paid = dates[is_trading], span.paid[is_trading]
    edges = np.flatnonzero(np.diff(paid == 0, prepend=False, append=False))
    longest = 0
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        if dates[stop - 1] <= np.datetime64(seen_until):
            longest = max(longest, stop - start)
        elif stop - start >= max(SHORTEST_GAP, 1.5 * longest):
            sides = [paid[max(start - 28, 0) : start], paid[stop : stop + 28]]
            rate = min((side.mean() for side in sides if len(side)), default=0)
            if rate * (stop - start) >= LEAST_EXPECTED:
                return span.between(dates[start].item(), dates[stop - 1].item())
    return None


@dataclass(frozen=True)
class PurchaseAges:
    """Each customer's days since their last and their first purchase. NaN if there was none."""

    recency: Floats
    tenure: Floats

    def returning(self, days: int, known_for: int) -> int:
        """Who bought in the last `days`, and first bought `known_for` days ago or more."""
        return int(np.count_nonzero((self.recency < days) & (self.tenure >= known_for)))

    def new(self, days: int) -> int:
        return int(np.count_nonzero(self.tenure < days))

    def buyers(self, days: int) -> int:
        return int(np.count_nonzero(self.recency < days))


def changed_ids(then: PurchaseAges, now: PurchaseAges, advance: int, as_of: date) -> str | None:
    """Returning customers who vanish while as many new ones appear: the same people, renamed.

    `advance` is the days between the two runs. The ids may have changed on any of them.
    """
    for days in sorted({min(advance, own) for own in (advance, 28, 14, 7, 3)}, reverse=True):
        buyers, usual_buyers = now.buyers(days), then.buyers(days)
        share = then.returning(days, advance) / max(usual_buyers, 1)
        expected, returned = share * min(buyers, usual_buyers), now.returning(days, advance)
        if expected < LEAST_EXPECTED or returned > RETURNED * expected:
            continue
        earlier = then.tenure[then.tenure < max(PAST.days, days)]
        usual_new = min(
            then.new(days), np.median(np.bincount(earlier.astype(int) // days, None, 1))
        )
        if now.new(days) - usual_new >= (expected - returned) / 2:
            return (
                f"Of the {buyers:,} customers who bought from {as_of - timedelta(days - 1)} to "
                f"{as_of}, {returned:,} were known before, where about {share * buyers:,.0f} "
                "would be. Their ids may have changed."
            )
    return None
