"""From a source's rows to the lines that count, one stage after another."""

from collections.abc import Collection
from dataclasses import dataclass

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.carried import Carried
from segmentry.sources.columns.order_columns import OrderColumns
from segmentry.sources.orders import checks, order_totals, repeats
from segmentry.sources.orders.conflicts import Alternative, ConflictError
from segmentry.sources.orders.line_table import LineTable
from segmentry.sources.orders.order_ids import identify_orders
from segmentry.sources.orders.outliers import set_aside_outlying_amounts
from segmentry.sources.orders.parsing import parse_lines
from segmentry.sources.orders.status_rules import Statuses, apply_statuses, judge_statuses
from segmentry.sources.parsing.table import Column, Table


@dataclass(frozen=True)
class OrderSource:
    """A source's rows, and the parts that their columns play."""

    table: Table
    columns: OrderColumns
    carried: Carried
    wanted: Collection[Column]
    """The columns that later queries of `order_lines` are known to need."""


@dataclass(frozen=True)
class SettledLines:
    """Lines whose money and reasons are final, but for those that depend on the as-of date."""

    lines: LineTable
    statuses: Statuses
    currencies: dict[str | None, str]
    """By market."""

    @property
    def has_several_currencies(self) -> bool:
        return len(set(self.currencies.values())) > 1


def settle_lines(source: OrderSource, settings: SourceSettings) -> SettledLines:
    """Run the stages. Where one finds signs that conflict, refuse, and show every reading."""
    try:
        return _run_stages(source, settings)
    except ConflictError as conflict:
        readings = (_describe(source, settings, choice) for choice in conflict.alternatives)
        raise InputError(f"{source.table.name}: {conflict.finding} {' '.join(readings)}") from None


def _run_stages(source: OrderSource, settings: SourceSettings) -> SettledLines:
    lines = parse_lines(source.table, settings, source.columns, source.carried, source.wanted)
    checks.refuse_unreadable(lines)
    repeats.drop_overlap_of_files(lines)
    identify_orders(lines)
    statuses = judge_statuses(lines, settings)
    repeats.drop_status_history(lines, statuses)
    repeats.drop_repeated_orders(lines, statuses, settings)
    order_totals.count_totals_once(lines, statuses, settings)
    repeats.drop_repeated_lines(lines, statuses, settings)
    order_totals.count_refunds_and_discounts_once(lines, settings)
    apply_statuses(lines, statuses)
    set_aside_outlying_amounts(lines, settings)
    checks.refuse_blanks_and_payments(lines)
    return SettledLines(lines, statuses, checks.currencies(lines))


def _describe(source: OrderSource, settings: SourceSettings, choice: Alternative) -> str:
    """A reading and its total, which is found by reading the source with its options."""
    try:
        lines = _run_stages(source, choice.applied_to(settings)).lines
    except (ConflictError, InputError):  # The source has another fault, which comes up next.
        return f"If {choice.condition}, pass {choice.command}."
    lines.group()
    total = lines.row("probes/spending")[0] / 10**lines.format.digits
    return f"If {choice.condition}, customers spent {total:,.2f}: pass {choice.command}."
