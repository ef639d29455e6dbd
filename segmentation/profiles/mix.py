"""What each segment buys: its revenue and buyers by the values of a column of order lines."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from segmentry.profiles.ranges import number_ranges
from segmentry.profiles.wording import exact
from segmentry.sources.orders.sales import ColumnSales

MOST_VALUES = 500
FEW_NUMBERS = 12
"""Up to this many distinct numbers are each a value. More become ranges."""
VARYING = 1.1
"""With this many values a customer, a column describes lines and not customers."""
OTHER, MISSING = "(other)", "(missing)"

Floats = NDArray[np.float64]
Places = NDArray[np.integer]


@dataclass(frozen=True)
class ValueSales:
    """One row a customer and value, as arrays."""

    customers: Places
    values: Places
    money: Floats
    has_bought: NDArray[np.bool_]


def mix_table(column: ColumnSales, segment_ids: Places) -> pa.Table | None:
    """The rows of `segment_mix` for one market, whose roster has these segments.

    None for a column with one value, or one that describes customers, such as their country.
    """
    is_present = np.bincount(column.codes, minlength=len(column.values)) > 0
    is_present &= np.asarray(column.values.is_valid())
    distinct = column.values.filter(is_present)
    codes = np.where(is_present, is_present.cumsum() - 1, len(distinct)).astype(np.int32)
    sales = ValueSales(column.places, codes[column.codes], column.units, column.has_bought)
    if len(distinct) < 2 or not (column.is_of_goods or _varies(sales, len(distinct))):
        return None
    labels, places = _labelled(distinct, sales)
    sales = _regrouped(sales, places, len(segment_ids))
    ids, segments = np.unique(segment_ids, return_inverse=True)
    cells = segments[sales.customers] * len(labels) + sales.values

    def by_cell(weights: Floats | NDArray[np.bool_] | None = None) -> Floats:
        """Sums, as segments x values."""
        sums = np.bincount(cells, weights, minlength=len(ids) * len(labels))
        return sums.astype(float).reshape(len(ids), -1)

    revenue, buyers = by_cell(sales.money), by_cell(sales.has_bought)
    totals = revenue.sum(axis=1, keepdims=True)
    share = _ratio(revenue, totals)
    overall = _ratio(revenue.sum(axis=0), totals.sum())

    # The variance of a ratio of sums over customers, by the delta method, times totals squared.
    spending = np.bincount(sales.customers, sales.money, minlength=len(segment_ids))
    squares = np.bincount(segments, spending**2)[:, None]
    own = np.nan_to_num(share)
    products = by_cell(sales.money * spending[sales.customers])
    spread = np.maximum(by_cell(sales.money**2) - 2 * own * products + own**2 * squares, 0)
    # A segment is part of all customers, so its own error partly cancels in the lift.
    variance = (
        spread * (_ratio(1, totals) - _ratio(1, totals.sum())) ** 2
        + (spread.sum(axis=0) - spread) * _ratio(1, totals.sum()) ** 2
    )
    figures = {
        "revenue": revenue / column.scale,
        "revenue_share": share,
        "buyers": buyers.astype(np.int64),
        "buyer_share": buyers / np.bincount(segments)[:, None],
        "lift": _ratio(share, overall),
        "lift_se": _ratio(np.sqrt(np.maximum(variance, 0)), overall).round(6),
    }
    value, segment = np.nonzero(((buyers > 0) | (revenue != 0)).T)
    return pa.table(
        {
            "column_name": pa.array([column.name] * len(value), pa.string()),
            "position": value,
            "value": pa.array(labels).take(value),
            "segment_id": ids[segment],
            **{n: pa.array(own[segment, value], from_pandas=True) for n, own in figures.items()},
        }
    )


def _ratio(above: Floats | float, below: Floats | float) -> Floats:
    """NaN where the divisor is not above zero."""
    return np.asarray(above / np.where(np.asarray(below) > 0, below, np.nan))


def _varies(sales: ValueSales, missing: int) -> bool:
    values_each = np.bincount(sales.customers[sales.values != missing])
    return bool(values_each.sum() >= VARYING * np.count_nonzero(values_each))


def _labelled(distinct: pa.Array, sales: ValueSales) -> tuple[list[str], Places]:
    """The labels in order, and the place among them of each distinct value and then of null."""
    if pa.types.is_floating(distinct.type):
        numbers = distinct.to_numpy()
        named = np.flatnonzero(np.isfinite(numbers))
        if len(named) > FEW_NUMBERS:
            ranges = number_ranges(numbers[named], np.bincount(sales.values)[named])
            labels, own = ranges.labels, ranges.places
        else:
            rising, own = np.unique(numbers[named], return_inverse=True)
            labels = [exact(number) for number in rising]
    else:
        revenue = np.bincount(sales.values, sales.money)[: len(distinct)]
        keys = [("revenue", "descending"), ("value", "ascending")]
        ranked = pa.table({"revenue": revenue, "value": distinct})
        named = pc.select_k_unstable(ranked, MOST_VALUES, keys).to_numpy()
        labels, own = distinct.take(named).to_pylist(), np.arange(len(named))
    places = np.full(len(distinct) + 1, len(labels), dtype=np.int32)
    places[named], places[-1] = own, len(labels) + 1
    return [*labels, OTHER, MISSING], places


def _regrouped(sales: ValueSales, places: Places, customers: int) -> ValueSales:
    """With values as their places. A customer's rows of values that share a place become one."""
    values, is_shared = places[sales.values], np.bincount(places) > 1
    if not is_shared.any():
        return ValueSales(sales.customers, values, sales.money, sales.has_bought)
    alone = ~is_shared[values]
    parts = [(sales.customers[alone], values[alone], sales.money[alone], sales.has_bought[alone])]
    for place in np.flatnonzero(is_shared):
        own = values == place
        money = np.bincount(sales.customers[own], sales.money[own], customers).astype(float)
        bought = np.bincount(sales.customers[own & sales.has_bought], minlength=customers) > 0
        who = np.flatnonzero(bought | (money != 0)).astype(np.int32)
        parts.append((who, np.full(len(who), place, np.int32), money[who], bought[who]))
    return ValueSales(*map(np.concatenate, zip(*parts, strict=True)))
