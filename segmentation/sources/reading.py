"""Opening a source and turning it into customers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

import duckdb

from segmentry.errors import InputError
from segmentry.measures.builtin import SPENDING
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.currency_names import is_currency, named_currency
from segmentry.sources.columns.row_kind import row_kind
from segmentry.sources.customer_data import Customers, refuse_if_empty
from segmentry.sources.customers.reader import CustomerTable
from segmentry.sources.dated_amounts import ORDERS
from segmentry.sources.engine import explained, open_engine
from segmentry.sources.joins.assembly import open_table
from segmentry.sources.measured import Measured
from segmentry.sources.orders.history import OrderHistory
from segmentry.sources.orders.reader import Orders
from segmentry.sources.parsing.table import Table
from segmentry.sources.readers.opening import name_of
from segmentry.sources.shares.share import Share

_ROSTER = ["customer_id", "market", "spending", "reason"]


class Source:
    """An open source. Its `rows`, `columns` and `features` are known before any is aggregated."""

    def __init__(
        self, name: str, table: Table, settings: SourceSettings, is_for_scoring: bool = False
    ) -> None:
        self.name, self._engine, self._as_of = name, table.engine, settings.as_of
        self._table = table
        self.rows = row_kind(table, settings)
        if settings.measures and self.rows != "orders":
            raise InputError(f"--measure needs order lines, and {name} has one row a customer.")
        self._reader = (
            Orders(table, settings, is_for_scoring)
            if self.rows == "orders"
            else CustomerTable(table, settings)
        )
        self._notes = table.notes
        self.columns: dict[str, str] = self._reader.columns
        self.features: tuple[str, ...] = self._reader.features

    def period(self) -> tuple[date | None, date | None]:
        """The first date of the orders, and the last that is not in the future."""
        with explained(self.name):
            return self._reader.period()

    def customers(
        self,
        as_of: date | None = None,
        *,
        with_orders: bool = False,
        with_sales: bool = False,
    ) -> Customers:
        """One row a customer. Order lines can add each customer's dated orders, and the `sales`."""
        as_of, share = as_of or self._as_of, self._engine.share
        with explained(self.name):
            if isinstance(self._reader, Orders):
                found = self._reader.measure(as_of, with_orders, with_sales)
            else:
                found = self._reader.measure(as_of)
            accounts = found.reconciliation.tables(self._engine)
        width, carried = len(_ROSTER), self._reader.carried
        roster = found.table.select(range(width)).rename_columns(_ROSTER)
        customers = Customers(
            roster=roster if found.orders is None else roster.append_column(ORDERS, found.orders),
            values=found.table.select(range(width, found.table.num_columns)).rename_columns(
                found.names
            ),
            features=self.features,
            kept=tuple(column.name for column in carried.kept),
            described_by=tuple(column.name for column in carried.described_by),
            meanings=found.meanings,
            source=self.name,
            rows=self.rows,
            columns=self.columns,
            first_date=found.first_date,
            as_of=found.as_of,
            notes=(*self._notes, *found.notes),
            currencies=self._currencies(found),
            sales=found.sales,
            reconciliation=found.reconciliation if share else None,
            **accounts,
        )
        return customers if share else refuse_if_empty(customers)

    def _currencies(self, found: Measured) -> dict[str | None, str]:
        if found.currencies:
            return {market: own for market, own in found.currencies.items() if is_currency(own)}
        names = (self.columns.get("amount"), self.columns.get("price"))
        name = next(filter(None, names), found.meanings.get(SPENDING.name))
        column = next((own for own in self._table.columns if own.name == name), None)
        named = column and named_currency(column.name, self._table.values(column))
        return {None: named} if named else {}

    def orders(self, as_of: date | None = None) -> OrderHistory:
        """The relations `orders` and `order_lines`. Valid until another day is read."""
        if not isinstance(self._reader, Orders):
            raise InputError(f"{self.name} has one row a customer, and so no orders.")
        with explained(self.name):
            return self._reader.history(as_of or self._as_of)

    def lines(self, query: str | None = None) -> duckdb.DuckDBPyRelation:
        """One row an order line that counts in spending. Valid until the source is next read.

        Its columns are `customer_id`, `order_id`, `date` and `amount`, then the source's own: all,
        or those whose names are in the text of a `query`.
        """
        if not isinstance(self._reader, Orders):
            raise InputError(f"{self.name} has one row a customer, and so no order lines.")
        with explained(self.name):
            return self._reader.lines(self._as_of, query)


@contextmanager
def open_source(
    sources: Sequence[Any],
    settings: SourceSettings,
    *,
    is_for_scoring: bool = False,
    share: Share | None = None,
) -> Iterator[Source]:
    """Open paths, globs, Postgres URLs, "-" for standard input, or one table in memory.

    Scoring reads less: nothing for the mix, and no further built-in measure that is not a feature.
    With a `share`, the customers are this worker's part of them.
    """
    name = name_of(sources)
    with open_engine(settings.memory_limit, share) as engine:
        with explained(name):
            source = Source(name, *open_table(engine, name, sources, settings), is_for_scoring)
        yield source
