"""The one pass over a source's order lines, into the table `parcels`.

A parcel is the lines of one order that agree in everything that is kept of them, so in a tidy
source it is an order. The pass takes the cheapest reading that the first rows allow, and runs
again with a more thorough one only if its result shows the need.
"""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import duckdb

from segmentry.settings.source import SourceSettings
from segmentry.sources import order_totals, statuses
from segmentry.sources.lines import Lines
from segmentry.sources.order_totals import Tally
from segmentry.sources.reasons import Reason
from segmentry.sources.statuses import Treatment
from segmentry.sources.table import PART_BITS, Table

Share = tuple[int, int]
_TINY = 0.01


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
        self.table, self.lines, self._settings = table, lines, settings
        self.grain: Grain | None = None
        self.counts: dict[str | None, Count] = {}
        self.treatments: dict[str, Treatment] = {}
        self.repeats_totals = False
        self.is_split = False
        """Whether an order may be in several parcels."""
        self._surveyed: set[Reason] = set()
        if lines.columns.date is None:
            table.load()
        lines.create(table, "first_lines", "head")
        largest, *tally = table.engine.row("tally", source="first_lines")
        if (largest or 0) < _TINY:
            lines.create(table)
            self.lines = lines.scaled_for(table.engine.row("tally", source="lines")[0])
        self._may_repeat = not settings.amount_per and order_totals.may_repeat(
            lines.columns, Tally(*tally)
        )

    def make(self, share: Share | None, by_line: bool = False) -> None:
        """Have the table serve a share, or all customers."""
        have = self.grain
        if have and have.share in (None, share) and (have.by_line or not by_line):
            return
        columns, has_files = self.lines.columns, len(self.table.parts) > 1
        needs_all = self._may_repeat or self._settings.amount_per == "order"
        by_line |= bool(columns.refunded and columns.order) or self._settings.amount_per == "order"
        self.grain = None
        grain = Grain(by_line or (has_files and share is not None), None if needs_all else share)
        while revised := self._attempt(grain):
            grain = revised
        self._settle()
        self.grain = grain

    @cached_property
    def duplicates(self) -> int:
        """The rows that repeat an earlier one of their file in every column."""
        return int(self.table.engine.row("duplicates", bits=PART_BITS)[0])

    def _attempt(self, grain: Grain) -> Grain | None:
        """Make the table. Gives the grain to try again with, if this reading will not do."""
        engine, has_files = self.table.engine, len(self.table.parts) > 1
        if grain.by_line:
            self.table.load()
        self.lines.create(self.table)
        try:
            engine.rows(
                "parcels",
                lines=self.lines,
                grain=grain,
                has_files=has_files,
                has_range=self._may_repeat,
                is_streamed=self.table.is_streamed,
                bits=PART_BITS,
            )
        except duckdb.ConversionException:
            if self.lines.integer == "hugeint":
                raise
            self.lines = replace(self.lines, integer="hugeint")
            return grain
        self._count()
        found = {reason for reason, count in self.counts.items() if count.is_undated}
        found = (found - {Reason.FURTHER_LINE}) | self.counts.keys() & {
            Reason.BAD_AMOUNT,
            Reason.SLIPPED,
        }
        if found and self.table.load():
            return grain
        for reason in (Reason.BAD_DATE, Reason.BAD_AMOUNT):
            if reason in self.counts and reason not in self._surveyed:
                self._surveyed.add(reason)
                before, self.lines = (
                    self.lines,
                    self.lines.surveyed(self.table, self._settings, reason == Reason.BAD_DATE),
                )
                if self.lines != before:
                    return grain
        columns = self.lines.columns
        may_overlap = has_files and bool(columns.order or columns.date)
        self.is_split = grain.by_line or self._has_keys
        if not grain.by_line:
            if any(count.spans_today for count in self.counts.values()) or (
                may_overlap and self._overlaps()
            ):
                return replace(grain, by_line=True)
        elif may_overlap:
            engine.rows(
                "overlap", bits=PART_BITS, is_order_total=columns.names_order_total, grain=grain
            )
        self.repeats_totals = self._settings.amount_per == "order" or self._totals_repeat()
        if self.repeats_totals and not grain.by_line:
            return replace(grain, by_line=True)
        return None

    @property
    def _has_keys(self) -> bool:
        lines = self.lines
        return bool(
            lines.has_status
            or lines.has_currency
            or lines.carried.shown
            or lines.carried.market
            or lines.columns.refunded
        )

    def _count(self) -> None:
        has_files = len(self.table.parts) > 1
        rows = self.table.engine.rows(
            "counts", {"today": date.today()}, has_files=has_files, bits=PART_BITS
        )
        self.counts = {reason: Count(*count) for reason, *count in rows}

    def _overlaps(self) -> bool:
        if not self.is_split:
            return any(count.spans_files for count in self.counts.values())
        return bool(self.table.engine.row("spans_files", bits=PART_BITS)[0])

    def _totals_repeat(self) -> bool:
        if not self._may_repeat:
            return False
        _, *tally = self.table.engine.row("tally", source="parcels", is_split=self.is_split)
        return order_totals.repeats(
            self.table.name, self.lines.columns, Tally(*tally), lambda: self.duplicates
        )

    def _settle(self) -> None:
        """Give each parcel its final reason, but for those that depend on the period."""
        engine, lines = self.table.engine, self.lines
        if self.table.is_streamed:
            lines.create(self.table, "first_lines", "head")
            settings = self._settings
            is_final = not (lines.has_status or lines.has_currency or settings.window_days)
            engine.rows("number_parcels", only_left_out=is_final)
        if self.repeats_totals or (lines.columns.refunded and lines.columns.order):
            engine.rows("repeated_totals", lines=lines, repeats_totals=self.repeats_totals)
        if lines.has_status or lines.columns.refunded:
            found = [row[0] for row in engine.rows("statuses")] if lines.has_status else []
            self.treatments = statuses.treat(found, self._settings.count_statuses)
            engine.rows("settle", lines=lines, treatments=self.treatments, Treatment=Treatment)
            self._count()
