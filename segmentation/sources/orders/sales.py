"""What a run keeps of the orders for its cohorts, its mix and the checks of the export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from segmentry.sources.columns.goods import category_column, is_code, is_of_goods, product_column
from segmentry.sources.orders.history import OrderHistory

# Grouping by customer and value is a run's peak of memory, so more customers are taken in halves.
_GROUPED_AT_ONCE = 500_000


@dataclass(frozen=True)
class ColumnSales:
    """Each customer's money by the values of one column of lines."""

    name: str
    is_of_goods: bool
    """Whether it says what was bought."""
    table: pa.Table
    """One row a customer and value, in no order: `place` (in the roster), `value` (float64 if
    ranges of it make sense, or else text), `revenue` and `has_bought`."""


@dataclass(frozen=True)
class Sales:
    cohorts: pa.Table | None = None
    """The rows of sql/marts/cohorts.sql, if the orders have dates."""
    columns: tuple[ColumnSales, ...] = ()
    days: pa.Table | None = None
    """The rows of sql/marts/daily_orders.sql, if the orders have dates."""

    def digest(self) -> list[object]:
        """Sums that change when a line gets another value, or an order another day."""
        tables = [own.table for own in self.columns] + [t for t in (self.cohorts, self.days) if t]
        with duckdb.connect() as db:
            return [db.from_arrow(t).aggregate("sum(hash(*columns(*)))").fetchall() for t in tables]


def read_sales(history: OrderHistory, ids: pa.ChunkedArray, described_by: Sequence[str]) -> Sales:
    """For the customers `ids`, by a category or product column and those of --describe-by."""
    lines = history.line_columns
    names = [name for name, column in lines.by_name.items() if column.name in described_by]
    goods = [name for name in names if is_of_goods(name)]
    if not goods and (found := category_column(lines) or product_column(lines)):
        goods = [found]
    names = list(dict.fromkeys([*goods, *names]))
    cohorts = history.query("marts/cohorts") if history.is_dated else None
    days = history.query("marts/daily_orders") if history.is_dated else None
    if not names:
        return Sales(cohorts, days=days)
    places = np.arange(len(ids), dtype=np.int32)
    history.engine.db.register("roster", pa.table({"customer_id": ids, "place": places}))
    window = {"window_start": history.window_start or date.min}
    parts = 2 if len(ids) > _GROUPED_AT_ONCE else 1
    rows = pa.concat_tables(
        history.query("marts/customer_values", window, columns=names, part=part, parts=parts)
        for part in range(parts)
    )
    history.engine.db.unregister("roster")
    columns = []
    for i, name in enumerate(names):
        own = rows.select(["place", f"value_{i}", "revenue", "has_bought"])
        own = own.filter(rows[f"is_of_{i}"]) if len(names) > 1 else own
        table = own.set_column(1, "value", _typed(name, own[1]))
        columns.append(ColumnSales(lines.by_name[name].name, name in goods, table))
    return Sales(cohorts, tuple(columns), days)


def _typed(name: str, values: pa.ChunkedArray) -> pa.ChunkedArray:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    if any(test(values.type) for test in tests) and not is_code(name):
        return values.cast(pa.float64(), safe=False)
    return values.cast(pa.string())


def joined_columns(
    shares: Sequence[Sales], places: Sequence[NDArray[np.int32]]
) -> tuple[ColumnSales, ...]:
    """The shares' columns as one. `places` has each share's customers in the whole roster."""
    joined = []
    for parts in zip(*(share.columns for share in shares), strict=True):
        tables = [
            part.table.set_column(0, "place", pa.array(own[part.table["place"].to_numpy()]))
            for part, own in zip(parts, places, strict=True)
        ]
        joined.append(replace(parts[0], table=pa.concat_tables(tables)))
    return tuple(joined)
