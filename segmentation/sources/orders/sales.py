"""What a run keeps of the orders for its mix and for the checks of the export."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from segmentry.sources.columns.goods import category_column, is_code, is_of_goods, product_column
from segmentry.sources.grouping import Grouping, group_by_customer
from segmentry.sources.numbering import Numbering, Numbers
from segmentry.sources.orders.history import OrderHistory
from segmentry.sources.orders.line_columns import customers_of_lines

_COARSER = 100
"""With two decimals fewer than the reader's eight, a double holds a large shop's sums exactly."""
_BY_VALUE = Grouping(("code",), [("units", "sum"), ("units", "max")])


@dataclass(frozen=True)
class ColumnSales:
    """Each customer's money by the values of one column: one row a customer and value."""

    name: str
    is_of_goods: bool
    """Whether it says what was bought."""
    values: pa.Array
    """The distinct ones, sorted, null last: float64 if ranges of them make sense, or else text."""
    scale: float
    """How many `units` make one of the currency."""
    places: Numbers
    """The customer's place in the roster. The rows are in no order."""
    codes: Numbers
    """The value's place in `values`."""
    units: NDArray[np.float64]
    """Whole numbers, so that the order of the rows cannot change a sum."""
    has_bought: NDArray[np.bool_]

    def take(self, rows: NDArray[np.integer], places: Numbers) -> "ColumnSales":
        """Some of the rows, for a roster in which each of this one's customers has a place."""
        return replace(
            self,
            places=places[self.places[rows]],
            codes=self.codes[rows],
            units=self.units[rows],
            has_bought=self.has_bought[rows],
        )


@dataclass(frozen=True)
class Sales:
    columns: tuple[ColumnSales, ...] = ()
    days: pa.Table | None = None
    """The rows of sql/marts/daily_orders.sql, if the orders have dates."""


def read_sales(history: OrderHistory, roster: Numbers, described_by: Sequence[str]) -> Sales:
    """For the customers with these numbers, by a category or product and by --describe-by."""
    lines = history.line_columns
    names = [name for name, column in lines.by_name.items() if column.name in described_by]
    goods = [name for name in names if is_of_goods(name)]
    if not goods and (found := category_column(lines) or product_column(lines)):
        goods = [found]
    return Sales(
        tuple(_by_value(history, roster, n, n in goods) for n in dict.fromkeys([*goods, *names])),
        history.query("marts/daily_orders") if history.is_dated else None,
    )


def _by_value(history: OrderHistory, roster: Numbers, name: str, is_of_goods: bool) -> ColumnSales:
    lines, numbering = history.lines, Numbering()
    divisor = 1
    while lines.counts.turnover / divisor > 1e18:  # The sums must fit 64 bits.
        divisor *= 10
    context = {"column": name, "divisor": divisor, "window_start": history.window_start or date.min}
    query = history.prepared("marts/line_values", **context)

    def read() -> Iterator[pa.RecordBatch]:
        for batch in lines.table.engine.batches_of(query):
            codes = numbering.add(batch["key"], batch["value"])
            yield batch.append_column("code", pa.array(codes.astype(np.int64)))

    place_of = lines.customers.places_among(roster)
    pieces = [
        (
            place_of[groups["customer_number"].to_numpy()],
            groups["code"].to_numpy().astype(np.int32),
            np.rint(groups["units_sum"].to_numpy() / _COARSER),
            groups["units_max"].to_numpy() > 0,
        )
        for groups in group_by_customer(read, customers_of_lines(lines), _BY_VALUE)
    ]
    places, codes, units, has_bought = map(np.concatenate, zip(*pieces, strict=True))
    found = _typed(name, numbering.values)
    values = _sorted_distinct([found])
    return ColumnSales(
        history.line_columns.by_name[name].name,
        is_of_goods,
        values,
        10**lines.format.digits / divisor / _COARSER,
        places,
        _places_in(values, found)[codes],
        units,
        has_bought,
    )


def _typed(name: str, values: pa.ChunkedArray) -> pa.Array:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    is_number = any(test(values.type) for test in tests) and not is_code(name)
    return values.cast(pa.float64() if is_number else pa.string(), safe=False).combine_chunks()


def _sorted_distinct(arrays: Sequence[pa.Array]) -> pa.Array:
    """A share with no lines cannot know their type, and is left out."""
    return pc.unique(pa.concat_arrays([own for own in arrays if len(own)] or arrays[:1])).sort()


def _places_in(values: pa.Array, some: pa.Array) -> Numbers:
    return np.asarray(pc.index_in(some.cast(values.type), values), np.int32)


def joined_columns(shares: Sequence[Sales], places: Sequence[Numbers]) -> tuple[ColumnSales, ...]:
    """The shares' columns as one. `places` has each share's customers in the whole roster."""
    joined = []
    for parts in zip(*(share.columns for share in shares), strict=True):
        values = _sorted_distinct([part.values for part in parts])
        joined.append(
            replace(
                parts[0],
                values=values,
                places=np.concatenate(
                    [own[part.places] for part, own in zip(parts, places, strict=True)]
                ),
                codes=np.concatenate([_places_in(values, p.values)[p.codes] for p in parts]),
                units=np.concatenate([part.units for part in parts]),
                has_bought=np.concatenate([part.has_bought for part in parts]),
            )
        )
    return tuple(joined)
