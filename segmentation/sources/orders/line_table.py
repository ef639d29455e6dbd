"""The table `lines`, which the reader's stages correct in turn, and what is derived from it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import duckdb

from segmentry.sources.orders.customer_numbers import NumberedCustomers, number_customers
from segmentry.sources.orders.line_format import LineFormat
from segmentry.sources.orders.order_days import group_orders
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.reasons import OF_CUSTOMERS, Reason
from segmentry.sources.shares.answers import ELSEWHERE
from segmentry.sources.shares.peers import IndivisibleError


@dataclass(frozen=True)
class LineCounts:
    """The lines by the reason for leaving them out, which is None for those that count."""

    rows: Counter[str | None] = field(default_factory=Counter)
    first_position: dict[str | None, int] = field(default_factory=dict)
    days: dict[str | None, Counter[date | None]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    turnover: float = 0
    """The sum of all amounts in units, whatever their sign."""
    counted_turnover: float = 0
    largest: int = 0
    """The largest amount that counts, whatever its sign."""


class LineTable:
    """A source parsed into `lines`: a customer, an order, a time, money, and a reason or null.

    No line is ever deleted, so that every row and cent can be accounted for. The table
    `order_days` has the lines grouped, and the view `wide_lines` has them beside their cells.
    """

    def __init__(self, table: Table, format: LineFormat, wanted: Collection[Column]) -> None:
        """Read the source. The cells of the `wanted` columns are kept, to spare another scan."""
        self.table, self.format = table, format
        self.notes: list[str] = []
        self._cells = {part.ref for column in wanted for part in column.parts or [column]}
        self._cells |= {"order_id"} if format.columns.order in wanted else set()
        self._cell_tables: list[str] = []
        self._counts: LineCounts | None = None
        self._customers: NumberedCustomers | None = None
        self._orders: int | None = None
        try:
            self._parse()
        except duckdb.ConversionException:
            self.format = replace(format, integer="hugeint")
            self._parse()

    @property
    def counts(self) -> LineCounts:
        if self._counts is None:
            counts, found = LineCounts(), self.rows("probes/counts")
            for reason, day, rows, position, *_ in found:
                counts.rows[reason] += rows
                counts.days[reason][day] += rows
                first = counts.first_position.get(reason, position)
                counts.first_position[reason] = min(first, position)
            counted = [(money, largest) for reason, *_, money, largest in found if reason is None]
            self._counts = replace(
                counts,
                turnover=sum(money for *_, money, _ in found),
                counted_turnover=sum(money for money, _ in counted),
                largest=max((largest for _, largest in counted), default=0),
            )
        return self._counts

    @property
    def decimal(self) -> str:
        """The narrowest SQL decimal that holds any sum of lines, in units."""
        is_wide = self.counts.turnover > 9e17 or self.format.digits > 17
        return "decimal(38, 0)" if is_wide else "decimal(18, 0)"

    @property
    def sum_type(self) -> str:
        return "hugeint" if self.counts.turnover > 9e18 else "bigint"

    def rows(self, name: str, /, **context: Any) -> list[Any]:
        """Run a template of sql/ that leaves `lines` as it is."""
        engine = self.table.engine
        return engine.rows(name, lines=self, format=self.format, share=engine.share, **context)

    def row(self, name: str, /, **context: Any) -> Any:
        return self.rows(name, **context)[0]

    def change(self, name: str, /, **context: Any) -> int:
        """Run a template that updates `lines`. Gives the rows that its last statement changed."""
        changed = int(self.row(name, **context)[0])
        if changed:
            self.forget()
        return changed

    def forget(self) -> None:
        """Drop what was derived from `lines`, because they have changed."""
        self._counts = self._orders = None

    @property
    def customers(self) -> NumberedCustomers:
        """No stage changes a line's customer, so they are numbered once."""
        if self._customers is None:
            self._customers = number_customers(self.table.engine)
        return self._customers

    def group(self) -> int:
        """Bring `order_days` up to date, and give the number of its rows."""
        if self._orders is None:
            self._orders = group_orders(
                self.table.engine,
                self.format,
                self.customers.of_lines,
                uncounted=[reason for reason in OF_CUSTOMERS if self.counts.rows[reason]],
                is_wide=self.sum_type == "hugeint",
            )
        return self._orders

    def widen(self, columns: Iterable[Column], computed: Mapping[str, str] = {}) -> None:
        """Put columns of the source, or expressions over them, into `wide_lines`, in one scan."""
        cells = {part.ref: part.ref for column in columns for part in column.parts or [column]}
        new = {
            name: sql for name, sql in (cells | dict(computed)).items() if name not in self._cells
        }
        if new:
            self._cell_tables.append(self.table.engine.new_name())
            self.rows(
                "staging/more_cells",
                table=self._cell_tables[-1],
                cells=new,
                is_shuffled=self._is_shuffled,
            )
            if share := self.table.engine.share:
                share.deal(self.table.engine, self._cell_tables[-1])
            self._cells |= new.keys()
            self._define_wide_lines()

    def numbers_of(self, positions: Collection[int]) -> dict[int, int]:
        """The `_line` of the lines at some positions, which `Table.place` turns into words."""
        if not positions:
            return {}
        if ELSEWHERE in positions:
            raise IndivisibleError("some of its rows are unreadable or outlying")
        context = {"has_numbers": self._has_numbers, "is_streamed": self._was_streamed}
        return dict(self.rows("probes/places", positions=list(positions), **context))

    def in_all_shares(self, own: int) -> int:
        """A count of this worker's customers, as it would be of the whole source."""
        share = self.table.engine.share
        return share.total(own) if share else own

    def has(self, *reasons: Reason) -> bool:
        """Whether any line is left out for one of the reasons."""
        return any(self.counts.rows[reason] for reason in reasons)

    def _define_wide_lines(self) -> None:
        self.rows("staging/wide_lines", tables=self._cell_tables, lookups=self._late_lookups)

    def _parse(self) -> None:
        table = self.table
        self.format.define(table)
        parsing = self.row("probes/view_text", view="parsed_lines")[0]
        joined, self._late_lookups = table.define_for_parsing(parsing)
        # Filling and joining mix the rows, which only their numbers can put back in order.
        self._is_shuffled = bool(self.format.first_lines.filled or joined)
        share = table.engine.share
        if self._is_shuffled and share:
            raise IndivisibleError("its lines take cells from other lines or tables")
        if self._is_shuffled:
            table.load()
        if share:
            share.divide(table.parts)
        self._was_streamed = table.is_streamed
        # In one streamed or Parquet file a line's position is its number, which is then not kept.
        is_in_order = table.is_streamed or table.parts[0].is_in_order
        self._has_numbers = not is_in_order or len(table.parts) > 1 or bool(share)
        self.format.define(table, "raw_to_parse")
        for lookup in self._late_lookups:
            self._cells |= {own.ref for own in (*lookup.columns, *table.columns_in(lookup.key))}
        cells = ["order_id", *(column.ref for column in table.all_columns)]
        unwanted = [cell for cell in cells if cell not in self._cells]
        self.rows(
            "staging/lines",
            has_numbers=self._has_numbers,
            unwanted=unwanted,
            is_shuffled=self._is_shuffled,
        )
        if share:
            share.deal(table.engine, "lines")
        self._define_wide_lines()
        if self._was_streamed and not table.is_streamed:
            self._parse()  # The file proved too untidy to stream, and its rows now have numbers.
