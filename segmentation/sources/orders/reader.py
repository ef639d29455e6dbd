"""Order lines to one row a customer."""

from datetime import date, timedelta
from functools import cached_property, partial
from typing import Any, cast

import duckdb

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.carried import NO_MARKET, carried_columns
from segmentry.sources.columns.concepts import words_of
from segmentry.sources.columns.order_columns import order_columns
from segmentry.sources.ledger import DIGITS
from segmentry.sources.measured import Measured
from segmentry.sources.orders import order_checks, order_notes
from segmentry.sources.orders.accounts import ledger_of
from segmentry.sources.orders.history import OrderHistory
from segmentry.sources.orders.line_columns import LineColumns
from segmentry.sources.orders.line_format import first_reading
from segmentry.sources.orders.measuring import Measuring
from segmentry.sources.orders.parcels import Parcels, Share
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.reasons import OF_CUSTOMERS, Reason

_OF_LINES = {"category", "subcategory", "product", "item", "lineitem", "sku", "brand", "department"}


class Orders:
    """A source of order lines."""

    def __init__(self, table: Table, settings: SourceSettings) -> None:
        self._table, self._settings = table, settings
        self._latest: tuple[tuple[date | None, Share | None], OrderHistory] | None = None
        self._currencies: list[str] = []
        self._columns = order_columns(table, settings)
        self.columns = self._columns.names
        self.carried = carried_columns(table, settings)
        self._measuring = Measuring(table, settings, self._columns, self.carried)
        self.features = self._measuring.features

    def period(self, share: Share | None = None) -> tuple[date | None, date | None]:
        """The first date, and the last that is not in the future."""
        if self._columns.date is None:
            return None, None
        self._parcels.make(share)
        order_checks.refuse_faults(self._parcels)
        counts = [
            c
            for reason, c in self._parcels.counts.items()
            if reason not in (Reason.FILTERED, Reason.SLIPPED, Reason.NOT_DATA)
        ]
        first = min((count.first_date for count in counts if count.first_date), default=None)
        return first, max((count.last_date for count in counts if count.last_date), default=None)

    def measure(self, as_of: date | None, share: Share | None) -> Measured:
        """The customers as of a day, or those of one share."""
        history = self.history(as_of, share)
        found = self._measuring.customers(history)
        return Measured(
            found.table,
            found.names,
            found.meanings,
            ledger_of(self._parcels),
            [*order_notes.notes(self._parcels, self._currencies, self._settings), *found.notes],
            history.first_date,
            history.as_of,
        )

    def history(self, as_of: date | None, share: Share | None) -> OrderHistory:
        """The relations as of a day. Asking again for the same day and share costs nothing."""
        if self._latest is None or self._latest[0] != (as_of, share):
            context, self._currencies, first, day = self._select(as_of, share, by_line=False)
            engine = self._table.engine
            engine.rows("staging/customer_columns", **context, by_money=self._by_money)
            history = OrderHistory(
                engine,
                is_dated=self._columns.date is not None,
                first_date=first,
                as_of=day,
                window_start=cast(date | None, context["start"]),
                line_columns=self._line_columns,
                define_lines=partial(self._define_lines, as_of, share, context),
            )
            self._latest = (as_of, share), history
        return self._latest[1]

    def _define_lines(
        self, as_of: date | None, share: Share | None, context: dict[str, Any], query: str
    ) -> None:
        parcels = self._parcels
        assert parcels.grain
        if parcels.lines.has_refunds and not parcels.grain.by_line:
            context = self._select(as_of, share, by_line=True)[0]
        parcels.lines.create(self._table, "wide_lines")
        self._table.engine.rows(
            "staging/order_lines",
            **context,
            share=share,
            grain=parcels.grain,
            columns=self._line_columns.typed_for(query, parcels.lines),
        )

    @cached_property
    def _line_columns(self) -> LineColumns:
        return LineColumns(self._table, self._settings)

    def lines(self, as_of: date | None) -> duckdb.DuckDBPyRelation:
        """The lines behind the customers' spending."""
        self._latest = None
        context, *_ = self._select(as_of, None, by_line=True)
        engine, digits = self._table.engine, self._parcels.lines.digits
        is_in_cents = digits == DIGITS and engine.row("probes/is_in_cents", digits=digits)[0]
        ours = ("customer_id", "order_id", "date", "amount")
        columns = {c.name + "_source" * (c.name.lower() in ours): c for c in self._table.columns}
        scale = 2 if is_in_cents else min(digits, 30)
        return engine.relation("staging/counted_lines", **context, columns=columns, scale=scale)

    def _select(
        self, as_of: date | None, share: Share | None, by_line: bool
    ) -> tuple[dict[str, object], list[str], date | None, date | None]:
        """Define the views of a period. Gives their context, the currencies and the two dates."""
        parcels, engine = self._parcels, self._table.engine
        parcels.make(share, by_line)
        order_checks.refuse_faults(parcels)
        first, last = self.period(share)
        as_of = as_of or last
        if first and not as_of:
            raise InputError(
                f"{self._table.name}: every date is in the future, from {first} on. "
                "Pass --as-of, or --date-format if they were misread."
            )
        end = as_of if first else None
        days = self._settings.window_days
        start = end - timedelta(min(days, end.toordinal()) - 1) if end and days else None
        assert parcels.grain
        currencies = order_checks.currencies(parcels)
        counts = parcels.counts.values()
        context = {
            "lines": parcels.lines,
            "is_split": parcels.is_split,
            "has_currencies": len(currencies) > 1,
            "no_market": NO_MARKET,
            "start": start,
            "end": end,
            "uncounted": [reason for reason in OF_CUSTOMERS if reason in parcels.counts],
            "has_later": bool(end) and (end != last or any(c.has_future for c in counts)),
        }
        engine.rows("staging/period", **context, share=share, grain=parcels.grain)
        return context, currencies, first, as_of

    @cached_property
    def _parcels(self) -> Parcels:
        lines = first_reading(self._table, self._settings, self._columns, self.carried)
        return Parcels(self._table, self._settings, lines)

    @cached_property
    def _by_money(self) -> list[Column]:
        """The columns that describe a line, not a customer, so that the latest says little."""
        return [
            column
            for position, column in enumerate(self.carried.shown)
            if column not in self.carried.kept
            and (
                (_OF_LINES & set(words_of(column.name)) and "customer" not in words_of(column.name))
                or self._table.engine.row("probes/varies_in_orders", position=position)[0]
            )
        ]
