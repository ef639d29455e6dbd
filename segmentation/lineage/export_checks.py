"""Whether an export looks broken, judged against the current run and the shop's own past."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.lineage import newest_days, same_days
from segmentry.lineage.daily_orders import DailyOrders
from segmentry.lineage.newest_days import PurchaseAges
from segmentry.measures.builtin import RECENCY, SPENDING, TENURE
from segmentry.model.markets import SMALLEST_MARKET
from segmentry.model.scaling import Floats
from segmentry.sources.customer_data import Customers
from segmentry.sources.reasons import Reason
from segmentry.sql import Row

# The share of its customers that a source may lose. Orders lose only those who were erased or
# merged, while a table of customers may list only the active ones.
MOST_MISSING_FROM_ORDERS, MOST_MISSING_FROM_TABLE, MOST_MISSING_FROM_MARKET = 0.1, 1 / 3, 0.5
LEAST_MISSING = 5
# How far the median of a feature may move in a source without dates.
UNIT = 8.0
# Shares of the rows that repeat an order: what a sound export may have, and a doubled one has.
FEW_REPEATS, MANY_REPEATS = 0.02, 0.1


@dataclass(frozen=True)
class SeenBefore:
    """What the current run saw."""

    run_id: int
    first_date: date | None
    as_of: date | None
    window_days: int | None
    customers: pa.Table
    """`market`, and those of today's features and measures that it stored, one row a customer."""
    still_present: dict[str | None, int]
    """How many of each of its markets' customers are in today's source."""
    days: DailyOrders | None
    """None for a source without dates, and for a run of Segmentry 0.1."""
    repeated_share: float
    """Of its rows, those that were left out because they repeated an order."""


def faults_of(customers: Customers, seen: SeenBefore, *, is_read_alike: bool) -> list[str]:
    """A sentence for each sign that the export is broken.

    Options that read the source in another way change its past on purpose. Then it is checked
    only against itself, and for being the same shop's.
    """
    found = [*(_history(customers, seen) if is_read_alike else ()), *_newest(customers, seen)]
    if not found and is_read_alike:
        found += _missing_customers(customers, seen)
    return found or strangers(customers, seen)


def strangers(customers: Customers, seen: SeenBefore) -> list[str]:
    """A source that shares few customers with the current run, whichever of them is larger."""
    shared = sum(seen.still_present.values())
    if 2 * shared >= min(len(customers.roster), len(seen.customers)):
        return []
    return [_only(shared, len(seen.customers), seen)]


def silence(customers: Customers) -> str | None:
    """A source whose orders stop well before the --as-of date."""
    if customers.sales.days is None or customers.as_of is None:
        return None
    days = DailyOrders.of(customers.sales.days)
    gap = newest_days.gap_in_orders(days, days.last, customers.as_of)
    return f"The source has no order {gap.dates}." if gap else None


def repeated_share(excluded: list[Row], totals: list[Row]) -> float:
    repeats = sum(row["rows"] for row in excluded if row["reason"] == Reason.REPEATED_ORDER)
    return float(repeats / sum(row["rows"] for row in totals))


def _history(customers: Customers, seen: SeenBefore) -> Iterator[str]:
    # The reader counts them once, but an export that starts to repeat itself has gone wrong.
    repeats = repeated_share(customers.excluded.to_pylist(), customers.totals.to_pylist())
    if repeats >= MANY_REPEATS and seen.repeated_share < FEW_REPEATS:
        yield (
            f"{repeats:.0%} of its rows repeat an order that it already has, "
            f"where {seen.repeated_share:.0%} did. They would count once."
        )
    if customers.sales.days is None or seen.as_of is None:
        yield from _changed_units(customers, seen)
        return
    now, then = DailyOrders.of(customers.sales.days), seen.days or _days_from_ages(seen)
    if then is None:
        return
    first, last = same_days.shared_days(then, now)
    before, after = then.between(first, last), now.between(first, last)
    found = [same_days.lost_start(then, now), same_days.lost_end(then, now)]
    found.append(same_days.lost_orders(before, after))
    if seen.days:
        found += [same_days.gained_orders(before, after), same_days.changed_values(before, after)]
    else:
        found.append(_changed_revenue(now, seen))
    advance = (customers.as_of - seen.as_of).days if customers.as_of else 0
    ages = _ages(seen.customers), _ages(customers.values)
    if customers.as_of and advance > 0 and ages[0] and ages[1]:
        found.append(newest_days.changed_ids(ages[0], ages[1], advance, customers.as_of))
    yield from filter(None, found)


def _newest(customers: Customers, seen: SeenBefore) -> Iterator[str]:
    if customers.sales.days is None or seen.as_of is None:
        return
    days, seen_until = (
        DailyOrders.of(customers.sales.days),
        seen.days.last if seen.days else seen.as_of,
    )
    if days.last <= seen_until:
        return
    if gap := newest_days.gap_in_orders(days, seen_until, days.last):
        yield f"It has no order {gap.dates}, a longer gap than any in the year before."
    markets = pc.unique(customers.sales.days["market"]).drop_null().to_pylist()
    if jump := newest_days.unit_jump(days, seen_until):
        yield jump
        return
    for market in markets:
        own = DailyOrders.of(customers.sales.days.filter(pc.field("market") == market))
        if jump := newest_days.unit_jump(own, seen_until):
            yield f"{market}: {jump}"


def _missing_customers(customers: Customers, seen: SeenBefore) -> Iterator[str]:
    markets = seen.customers["market"]
    first, then = customers.first_date, seen.first_date
    if first and then and seen.as_of and first > then:
        # A rolling export no longer has those whose last purchase came before its start.
        if not (ages := _ages(seen.customers)):
            return
        markets = markets.filter(ages.recency < (seen.as_of - first).days)
    shared = sum(seen.still_present.values())
    most = MOST_MISSING_FROM_TABLE if customers.sales.days is None else MOST_MISSING_FROM_ORDERS
    if len(markets) - shared > max(most * len(markets), LEAST_MISSING):
        yield _only(shared, len(markets), seen)
        return
    for entry in pc.value_counts(markets.drop_null()).to_pylist():
        expected, present = entry["counts"], seen.still_present.get(entry["values"], 0)
        if expected >= SMALLEST_MARKET and present < (1 - MOST_MISSING_FROM_MARKET) * expected:
            yield f"{entry['values']}: {_only(present, expected, seen)}"


def _only(present: int, expected: int, seen: SeenBefore) -> str:
    return f"Only {present:,} of the {expected:,} customers of run {seen.run_id} are in it."


def _changed_units(customers: Customers, seen: SeenBefore) -> Iterator[str]:
    for feature in customers.features:
        if feature in seen.customers.column_names:
            then, now = (_median(own, feature) for own in (seen.customers, customers.values))
            if then and now and max(then / now, now / then) >= UNIT:
                yield f'The median of "{feature}" is {now:,.6g}, where it was {then:,.6g}.'


def _median(table: pa.Table, name: str) -> float | None:
    """Of a column whose values are mostly above zero. Others have no size to compare."""
    values = _numbers(table, name)
    values = values[np.isfinite(values)]
    return float(np.median(values)) if len(values) and np.mean(values > 0) >= 0.9 else None


def _changed_revenue(now: DailyOrders, seen: SeenBefore) -> str | None:
    if not (seen.first_date and seen.as_of):
        return None
    first = seen.first_date
    if seen.window_days and seen.window_days <= (seen.as_of - first).days:
        first = seen.as_of - timedelta(seen.window_days - 1)
    revenue = float(np.nansum(_numbers(seen.customers, SPENDING.name)))
    is_whole = now.first <= first + timedelta(7)
    return same_days.changed_revenue(revenue, now.between(first, seen.as_of), is_whole=is_whole)


def _days_from_ages(seen: SeenBefore) -> DailyOrders | None:
    """Each customer's first and last purchase: the least that each day had."""
    if not (ages := _ages(seen.customers)) or seen.as_of is None:
        return None
    ago = np.concatenate([ages.recency, ages.tenure[ages.tenure > ages.recency]])
    ago = ago[np.isfinite(ago)].astype(int)
    if not len(ago):
        return None
    orders = np.bincount(ago.max() - ago).astype(np.float64)
    nothing = np.zeros(len(orders))
    return DailyOrders(seen.as_of - timedelta(int(ago.max())), orders, orders, nothing, nothing)


def _ages(table: pa.Table) -> PurchaseAges | None:
    if not {RECENCY.name, TENURE.name} <= set(table.column_names):
        return None
    return PurchaseAges(_numbers(table, RECENCY.name), _numbers(table, TENURE.name))


def _numbers(table: pa.Table, name: str) -> Floats:
    return np.asarray(table[name].cast(pa.float64(), safe=False).to_numpy())
