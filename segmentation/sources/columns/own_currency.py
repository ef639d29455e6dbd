"""Exports that give each total twice: in the currency that was paid, and in the shop's own."""

from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.computed import as_number, computed
from segmentry.sources.columns.concepts import CURRENCY_CODES, concepts_of, words_of
from segmentry.sources.columns.ranks import rank
from segmentry.sources.columns.roles import candidates, share_of
from segmentry.sources.parsing import numbers
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import name_key

_OF_CURRENCY = {"converted", "foreign", "denomination", "currency", "purchase", "place", "order"}
"""The concepts in which the names of the two totals may differ."""


def in_own_currency(table: Table, settings: SourceSettings) -> Column | None:
    """The total in the shop's currency, if the likeliest amount is in several."""
    for paid in candidates(table, "amount"):
        twins = [c for c in _twins(table, paid) if _is_converted(c)]
        twins = [c for c in twins if "converted" in concepts_of(c.name)] or twins
        if len(twins) == 1 and not _is_converted(paid):
            return twins[0] if _is_in_several(table, paid, twins[0], settings) else None
    return None


def converted_refund(table: Table, amount: Column, decimal: str | None) -> Column | None:
    """A refund that is given only in the other currency, at the rate of its order's two totals."""
    is_converted = _is_converted(amount)
    twins = [column for column in _twins(table, amount) if _is_converted(column) != is_converted]
    refunds = candidates(table, "refunded") if twins else []
    named = [column for column in table.columns if rank("refunded", column.name)]
    if not refunds or any(_is_converted(column) == is_converted for column in named):
        return None
    if not share_of(table.values(refunds[0]), numbers.is_number):
        return None
    cells = (refunds[0], amount, twins[0])
    refund, own, other = (as_number(table, column, decimal) for column in cells)
    return computed(refunds[0].name, f"round({refund} * {own} / nullif({other}, 0), 4)", cells)


def _is_converted(column: Column) -> bool:
    names_code = set(words_of(column.name)) & set(CURRENCY_CODES.split())
    return bool(names_code or concepts_of(column.name) & {"converted", "place"})


def _twins(table: Table, amount: Column) -> list[Column]:
    """The other columns of numbers whose names differ from an amount's only in the currency."""
    wanted = concepts_of(amount.name) - _OF_CURRENCY
    return [
        column
        for column in table.columns
        if wanted and column != amount and concepts_of(column.name) - _OF_CURRENCY == wanted
        if share_of(table.values(column), numbers.is_number) > 0.5
    ]


def _is_in_several(table: Table, paid: Column, own: Column, settings: SourceSettings) -> bool:
    """Alone, "base" is no proof: it may as well be the amount before tax."""
    converted = [c for c in table.columns if _is_converted(c)]
    for currency in candidates(table, "currency", converted)[:1]:
        # A user who filters or splits by the currency wants the amounts in it.
        if name_key(currency.name) in name_key(f"{settings.per} {settings.where}"):
            return False
        return len({code.lower() for code in table.tally(currency)}) > 1
    if "foreign" in concepts_of(paid.name):
        return True
    totals = {"own": own, "paid": paid}
    cells = {key: as_number(table, column, settings.decimal) for key, column in totals.items()}
    return bool(table.engine.row("probes/has_several_rates", **cells)[0])
