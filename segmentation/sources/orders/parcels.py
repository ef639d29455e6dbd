"""The one pass over a source's order lines, into the table `parcels`.

A parcel is the lines of one order that agree in everything that is kept of them, so in a tidy
source it is an order. The pass takes the cheapest reading that the first rows allow, and runs
again with a more thorough one only if its result shows the need.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import duckdb

from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.orders import order_totals, statuses
from segmentry.sources.orders.guests import with_guests
from segmentry.sources.orders.line_format import Lines
from segmentry.sources.orders.order_totals import Tally
from segmentry.sources.orders.statuses import Treatment
from segmentry.sources.parsing.table import Table
from segmentry.sources.reasons import Reason

Share = tuple[int, int]
_TINY = 0.01
_FEW_ROWS = 2_000_000
_BY_CHANCE = 0.0002


class Count(NamedTuple):
    """The rows with one reason, over the whole source."""

    rows: int = 0
    first_line: int = 0
    first_date: date | None = None
    last_date: date | None = None
    """The last that is not in the future."""
    is_undated: bool = False
    spans_files: bool = False
    spans_today: bool = False
    has_future: bool = False
    turnover: int = 0


@dataclass(frozen=True)
class Grain:
    """What the rows of `parcels` are."""

    by_line: bool = False
    """One parcel a line, for the steps that must tell an order's lines apart."""
    share: Share | None = None
    """Other shares' lines are summed by day, which is all that the checks need of them."""


class Parcels:
    """The table `parcels`, and what making it has shown."""

    def __init__(self, table: Table, settings: SourceSettings, lines: Lines) -> None:
        self.table, self._settings = table, settings
        self.grain: Grain | None = None
        self.counts: dict[str | None, Count] = {}
        self.treatments: dict[str, Treatment] = {}
        self.repeats_totals = False
        self.is_split = False
        """Whether an order may be in several parcels."""
        self._has_files = len(table.parts) > 1
        if lines.columns.date is None:
            table.load()
        self.lines, long_orders = lines.with_first_lines(table, "head")
        self._doubts = {"dates", "numbers", "guests"}
        if lines.columns.order and long_orders < 2 and not table.is_all_in_head:
            self._doubts.add("first lines")
        self.lines.create(table, "first_lines", "head")
        largest, *tally = table.engine.row("probes/tally", source="first_lines")
        if (largest or 0) < _TINY:
            self.lines.create(table)
            self.lines = self.lines.scaled_for(table.engine.row("probes/tally", source="lines")[0])
        self._may_repeat = not settings.amount_per and order_totals.may_repeat(
            lines.columns, Tally(*tally)
        )

    def make(self, share: Share | None, by_line: bool = False) -> None:
        """Have the table serve a share, or all customers."""
        have = self.grain
        if have and have.share in (None, share) and (have.by_line or not by_line):
            return
        columns, is_total = self.lines.columns, self._settings.amount_per == "order"
        by_line |= bool(columns.refunded and columns.order) or is_total
        by_line |= self._has_files and share is not None
        self.grain = None
        grain = Grain(by_line, None if self._may_repeat or is_total else share)
        self._read(grain)
        if not by_line and self._needs_lines():
            self._read(grain := replace(grain, by_line=True))
        if grain.by_line:
            self._leave_out_repeats(grain)
        self._settle()
        turnover = sum(count.turnover for count in self.counts.values())
        self.lines = replace(self.lines, has_large_orders=turnover >= 10**18)
        self.grain = grain

    @cached_property
    def duplicates(self) -> int:
        """The rows that repeat an earlier one of their file in every column."""
        return int(self.table.engine.row("probes/duplicates")[0])

    @property
    def is_worth_counting_duplicates(self) -> bool:
        """Counting is another pass, which a large source gets only if it shows signs of them."""
        assert self.grain
        if self.grain.by_line or sum(c.rows for c in self.counts.values()) <= _FEW_ROWS:
            return True
        first_rows = list(zip(*self.table.head.values(), strict=True))
        paired = self.table.engine.row("probes/paired_share", grain=self.grain)[0]
        return bool(paired > _BY_CHANCE or len(first_rows) - len(set(first_rows)) > 4)

    def _read(self, grain: Grain) -> None:
        """Make the table, as often as its contents call for another reading."""
        if grain.by_line:
            self.table.load()
        while True:
            self._group(grain)
            if self._is_untidy() and self.table.load():
                continue
            revised = next((r for r in self._revisions(grain) if r != self.lines), None)
            if revised is None:
                break
            self.lines = revised
        lines, carried = self.lines, self.lines.carried
        has_keys = lines.has_refunds or lines.has_currency or carried.shown or carried.market
        self.is_split = grain.by_line or bool(has_keys)

    def _group(self, grain: Grain) -> None:
        self.lines.create(self.table)
        try:
            self.table.engine.rows(
                "staging/parcels",
                lines=self.lines,
                grain=grain,
                has_files=self._has_files,
                has_range=self._may_repeat,
                is_streamed=self.table.is_streamed,
            )
        except duckdb.ConversionException:
            if self.lines.integer == "hugeint":
                raise
            self.lines = replace(self.lines, integer="hugeint")
            return self._group(grain)
        return self._count()

    def _count(self) -> None:
        rows = self.table.engine.rows(
            "probes/counts", {"today": date.today()}, has_files=self._has_files
        )
        self.counts = {reason: Count(*count) for reason, *count in rows}

    def _is_untidy(self) -> bool:
        """Whether there are rows that could be totals, headers or slips."""
        return any(
            reason in (Reason.BAD_AMOUNT, Reason.SLIPPED)
            or (count.is_undated and reason != Reason.FURTHER_LINE)
            for reason, count in self.counts.items()
        )

    def _revisions(self, grain: Grain) -> Iterator[Lines]:
        """The readings that all rows give, where the first rows may have misled. Each once."""
        table, lines, settings = self.table, self.lines, self._settings

        def takes(doubt: str) -> bool:
            is_open = doubt in self._doubts
            self._doubts.discard(doubt)
            return is_open

        if Reason.BAD_DATE in self.counts and takes("dates"):
            yield lines.with_all_dates(table, settings.date_format)
        if Reason.BAD_AMOUNT in self.counts and takes("numbers"):
            yield lines.with_all_numbers(table, settings.decimal)
        # A share's parcels say too little of the others' customers for all shares to agree.
        if takes("first lines") and (
            grain.share
            or self.counts.keys() & {Reason.NO_DATE, Reason.NO_AMOUNT}
            or table.engine.row("probes/has_split_orders", lines=lines)[0]
        ):
            yield lines.with_first_lines(table, "raw")[0]
        if takes("guests"):
            yield with_guests(table, lines, "lines" if grain.share else "parcels")

    @property
    def _may_overlap(self) -> bool:
        return self._has_files and bool(self.lines.columns.order or self.lines.columns.date)

    def _needs_lines(self) -> bool:
        """Whether an order reaches into the future or another file, or repeats its total."""
        counts = self.counts.values()
        if any(count.spans_today for count in counts):
            return True
        if self._may_overlap and (
            self.table.engine.row("probes/spans_files")[0]
            if self.is_split
            else any(count.spans_files for count in counts)
        ):
            return True
        return self._totals_repeat()

    def _totals_repeat(self) -> bool:
        if not self._may_repeat:
            return False
        _, *tally = self.table.engine.row("probes/tally", source="parcels", is_split=self.is_split)
        return order_totals.repeats(
            self.table.name, self.lines.columns, Tally(*tally), lambda: self.duplicates
        )

    def _leave_out_repeats(self, grain: Grain) -> None:
        engine, columns = self.table.engine, self.lines.columns
        if self._may_overlap:
            engine.rows("staging/overlap", is_order_total=columns.names_order_total, grain=grain)
        self.repeats_totals = self._settings.amount_per == "order" or self._totals_repeat()
        if self.repeats_totals or (columns.refunded and columns.order and not columns.side):
            engine.rows(
                "staging/repeated_totals", lines=self.lines, repeats_totals=self.repeats_totals
            )

    def _settle(self) -> None:
        """Give each parcel its final reason, but for those that depend on the period."""
        engine, lines = self.table.engine, self.lines
        if lines.has_refunds:
            found = [row[0] for row in engine.rows("probes/statuses")] if lines.has_status else []
            are_types = any("type" in concepts_of(column.name) for column in lines.columns.statuses)
            self.treatments = statuses.treat(found, self._settings.count_statuses, are_types)
            engine.rows(
                "staging/settle", lines=lines, treatments=self.treatments, Treatment=Treatment
            )
        if lines.has_refunds or self.repeats_totals:
            self._count()
