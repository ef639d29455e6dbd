"""A source of order lines: its stages run once, and each as-of date is then a view of them."""

from datetime import date, timedelta
from functools import partial

import duckdb
import pyarrow as pa

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.carried import NO_MARKET, carried_columns
from segmentry.sources.columns.concepts import words_of
from segmentry.sources.columns.goods import category_column, product_column
from segmentry.sources.columns.order_columns import order_columns
from segmentry.sources.columns.status_columns import is_doubtful
from segmentry.sources.dated_amounts import orders_of_customers
from segmentry.sources.measured import Measured
from segmentry.sources.orders.accounts import reconcile
from segmentry.sources.orders.history import OrderHistory
from segmentry.sources.orders.line_columns import LineColumns, define_order_lines
from segmentry.sources.orders.measuring import Measuring
from segmentry.sources.orders.notes import notes
from segmentry.sources.orders.outliers import DateRange, date_range
from segmentry.sources.orders.period import Period
from segmentry.sources.orders.sales import Sales, read_sales
from segmentry.sources.orders.stages import OrderSource, SettledLines, settle_lines
from segmentry.sources.parsing.table import Column, Table

_OF_LINES = {"category", "subcategory", "product", "item", "lineitem", "sku", "brand", "department"}


class Orders:
    """A source of order lines."""

    def __init__(
        self, table: Table, settings: SourceSettings, is_for_scoring: bool = False
    ) -> None:
        self._table, self._settings = table, settings
        self._columns = order_columns(table, settings)
        self.columns = self._columns.names
        if not settings.status and any(is_doubtful(table, c) for c in self._columns.statuses):
            self.columns.pop("status", None)  # As an option, it would be taken for certain.
        self.carried = carried_columns(table, settings)
        self._measuring = Measuring(table, settings, self._columns, self.carried)
        self.features = self._measuring.features
        self._line_columns = LineColumns(table, settings)
        if is_for_scoring:
            self._measuring.drop_further_measures()
        for_mix = [] if is_for_scoring else self._columns_for_mix()
        self._wanted = [*for_mix, *self._measuring.columns]
        # Not cached_property: in Python 3.11 all instances share its lock, so two shares in one
        # process would wait for each other for ever.
        self._settled_lines: SettledLines | None = None
        self._range: DateRange | None = None
        self._notes: list[str] | None = None
        self._by_money: list[Column] | None = None

    def period(self) -> tuple[date | None, date | None]:
        """The first date, and the last that is not in the future."""
        return self._dates.first, self._dates.last

    def measure(self, as_of: date | None, with_orders: bool, with_sales: bool) -> Measured:
        """The customers as of a day."""
        history = self.history(as_of)
        found = self._measuring.customers(history)
        if self._notes is None:
            self._notes = notes(self._settled, self._settings)
        strays = [self._dates.note] if self._dates.note and not as_of else []
        described_by = [column.name for column in self.carried.described_by]
        has_orders = with_orders and history.is_dated
        return Measured(
            found.table,
            found.names,
            found.meanings,
            reconcile(self._settled),
            [*self._notes, *strays],
            history.first_date,
            history.as_of,
            self._settled.currencies,
            self._orders_of_customers(history) if has_orders else None,
            read_sales(history, found.numbers, described_by) if with_sales else Sales(),
        )

    def history(self, as_of: date | None) -> OrderHistory:
        """The relations as of a day."""
        period = self._period(as_of)
        self._match_refunds(period)
        return OrderHistory(
            self._settled.lines,
            is_dated=self._columns.date is not None,
            first_date=self._dates.first,
            as_of=as_of or self._dates.last,
            window_start=period.start,
            line_columns=self._line_columns,
            define_lines=partial(self._define_lines, period),
        )

    def lines(self, as_of: date | None, query: str | None) -> duckdb.DuckDBPyRelation:
        """`order_lines` with its columns as the source gives them: all, or those a query names."""
        columns = self._line_columns.as_given(query)
        has_order_id = query is None or "order_id" in query.lower()
        self._wanted = [typed.column for typed in columns.values()]
        self._wanted += [self._columns.order] if has_order_id and self._columns.order else []
        period = self._period(as_of)
        if self._settled.has_several_currencies:
            self._match_refunds(period)  # A customer's currency is that of their latest purchase.
        define_order_lines(self._settled, period, columns, has_order_id)
        lines = self._settled.lines
        is_in_cents = lines.row("probes/is_in_cents")[0]
        return self._table.engine.relation(
            "staging/lines_in_window", start=period.start, is_in_cents=is_in_cents
        )

    @property
    def _settled(self) -> SettledLines:
        if self._settled_lines is None:
            source = OrderSource(self._table, self._columns, self.carried, self._wanted)
            self._settled_lines = settle_lines(source, self._settings)
        return self._settled_lines

    @property
    def _dates(self) -> DateRange:
        if self._range is None:
            self._range = date_range(self._settled.lines) if self._columns.date else DateRange()
        return self._range

    def _period(self, as_of: date | None) -> Period:
        dates, days = self._dates, self._settings.window_days
        if dates.first is None:
            return Period(None, None)
        if not (end := as_of or dates.last):
            raise InputError(
                f"{self._table.name}: every date is in the future, from {dates.first} on. "
                "Pass --as-of, or --date-format if they were misread."
            )
        start = end - timedelta(min(days, end.toordinal()) - 1) if days else None
        all_days = (day for own in self._settled.lines.counts.days.values() for day in own)
        return Period(start, end if any(day and day > end for day in all_days) else None)

    def _match_refunds(self, period: Period) -> None:
        """Define `orders`, and `customer_columns` for --keep and --describe-by."""
        lines, has_currencies = self._settled.lines, self._settled.has_several_currencies
        lines.group()
        lines.rows(
            "staging/period", period=period, has_currencies=has_currencies, no_market=NO_MARKET
        )
        if self.carried.shown:
            if self._by_money is None:
                self._by_money = self._columns_of_lines()
            lines.rows(
                "staging/customer_columns", has_currencies=has_currencies, by_money=self._by_money
            )

    def _orders_of_customers(self, history: OrderHistory) -> pa.Array:
        query, count = history.prepared("marts/orders_by_customer"), history.lines.group()
        return orders_of_customers(self._table.engine.batches_of(query), count)

    def _define_lines(self, period: Period, query: str) -> None:
        columns = self._line_columns.typed_for(query, self._settled.lines)
        define_order_lines(self._settled, period, columns, "order_id" in query.lower())

    def _columns_for_mix(self) -> list[Column]:
        """Those that every run asks `order_lines` for, so that the first pass should keep them."""
        columns = self._line_columns
        goods = category_column(columns) or product_column(columns)
        return [*([columns.by_name[goods]] if goods else []), *self.carried.described_by]

    def _columns_of_lines(self) -> list[Column]:
        """The columns that describe a line, not a customer, so that the latest says little."""
        return [
            column
            for position, column in enumerate(self.carried.shown)
            if column not in self.carried.kept
            and (
                (_OF_LINES & set(words_of(column.name)) and "customer" not in words_of(column.name))
                or self._varies_in_orders(position)
            )
        ]

    def _varies_in_orders(self, position: int) -> bool:
        orders, varying = self._table.engine.row("probes/varies_in_orders", position=position)
        return bool(varying > 0.1 * orders)
