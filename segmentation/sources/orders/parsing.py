"""The first stage: one pass over the source, and a second only if its first rows misled."""

from collections.abc import Collection
from dataclasses import replace

from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.carried import Carried
from segmentry.sources.columns.order_columns import OrderColumns
from segmentry.sources.orders import line_format
from segmentry.sources.orders.first_lines import find_first_lines
from segmentry.sources.orders.guests import with_guests
from segmentry.sources.orders.line_format import LineFormat
from segmentry.sources.orders.line_table import LineTable
from segmentry.sources.orders.order_totals import factor_columns
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.reasons import Reason


def parse_lines(
    table: Table,
    settings: SourceSettings,
    columns: OrderColumns,
    carried: Carried,
    wanted: Collection[Column],
) -> LineTable:
    """The table `lines`, in the format that all of the source's rows bear out."""
    guess = line_format.format_of_first_rows(table, settings, columns, carried)
    if wanted and guess.first_lines.may_lack_amounts:  # Totals will be spread over their lines.
        wanted = [*wanted, *factor_columns(table, columns).values()]
    lines = LineTable(table, guess, wanted)
    was_staged_late = _is_untidy(lines) and table.load()
    format = _format_of_all_rows(lines, settings)
    if was_staged_late or format != lines.format:
        return LineTable(table, format, wanted)
    return lines


def _is_untidy(lines: LineTable) -> bool:
    """Whether there are rows that could be totals, headers or slips, which only staging shows."""
    return lines.has(Reason.BAD_AMOUNT, Reason.SLIPPED) or any(
        None in days for reason, days in lines.counts.days.items() if reason != Reason.FURTHER_LINE
    )


def _format_of_all_rows(lines: LineTable, settings: SourceSettings) -> LineFormat:
    """Surveys the columns that the first pass could not read."""
    table, format = lines.table, lines.format
    if lines.has(Reason.BAD_DATE) or None in lines.counts.days.get(Reason.BAD_AMOUNT, ()):
        format = line_format.with_all_dates(table, format, settings.date_format)
    if lines.has(Reason.BAD_AMOUNT):
        format = line_format.with_all_numbers(table, format, settings.decimal)
    if _may_have_first_lines(lines):
        found = find_first_lines(table, format.columns, format.carried, format.condition, "raw")
        format = replace(format, first_lines=replace(found, orders=format.first_lines.orders))
    return with_guests(lines, format)


def _may_have_first_lines(lines: LineTable) -> bool:
    """Whether blanks could be further lines of orders, of which the first rows had too few."""
    if lines.table.is_all_in_head or lines.format.first_lines.blank:
        return False
    if lines.format.first_lines.orders >= 2:
        return False
    if lines.has(Reason.NO_DATE, Reason.NO_AMOUNT):
        return True
    if not lines.format.columns.order:
        return False
    lines.rows("staging/blank_orders")
    return bool(lines.row("probes/has_split_orders")[0])
