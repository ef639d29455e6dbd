"""What is refused in a source of orders, always judged from all of its rows."""

from collections.abc import Sequence

from segmentry.errors import InputError
from segmentry.sources.columns.carried import NO_MARKET
from segmentry.sources.orders.line_table import LineTable
from segmentry.sources.parsing import faults
from segmentry.sources.reasons import UNREADABLE, Reason
from segmentry.sources.words import listed

_MOST_TAKEN_BACK = 1 / 3
_MOST_BLANK = {Reason.NO_DATE: 0.25, Reason.NO_AMOUNT: 0.5}
_ADVICE = {
    Reason.SLIPPED: "Put quotes around values that hold the separator, or export the file again.",
    Reason.BAD_DATE: "Correct them, or pass --date-format, or --date with another column.",
    Reason.BAD_AMOUNT: "Correct them, or pass --decimal, or --amount with another column.",
}


def refuse_unreadable(lines: LineTable) -> None:
    """Refuse a source with too many rows that cannot be read."""
    counts = lines.counts
    found = sorted(filter(lines.has, UNREADABLE), key=lambda reason: -counts.rows[reason])
    if found:
        numbers = lines.numbers_of([counts.first_position[reason] for reason in found])
        first = [(numbers[counts.first_position[reason]], reason) for reason in found]
        shown = details(lines, first)
        first_faults = [(line, shown.get(line, reason)) for line, reason in first]
        total = sum(counts.rows[reason] for reason in found)
        faults.refuse_unreadable(
            lines.table, total, _data_rows(lines), first_faults, _ADVICE[found[0]]
        )


def refuse_blanks_and_payments(lines: LineTable) -> None:
    """Refuse a source that lacks too many dates or amounts, or whose credits are payments."""
    table, columns, rows = lines.table, lines.format.columns, _data_rows(lines)
    for reason, column in (
        (Reason.NO_DATE, columns.date),
        (Reason.NO_AMOUNT, columns.money),
    ):
        blank = lines.counts.rows[reason]
        if column and blank > max(_MOST_BLANK[reason] * rows, 3):
            raise InputError(
                f'{table.name}: "{column.name}" is empty in {blank:,} of {rows:,} rows. Fill it '
                f'in, name another column, or leave them out with --where \'"{column.name}" is '
                "not null'."
            )
    if columns.side and (share := table.engine.row("probes/taken_back")[0]) > _MOST_TAKEN_BACK:
        raise InputError(
            f'{table.name}: the entries that "{columns.side.name}" subtracts come to {share:.0%} '
            "of the sales, so they look like payments, not refunds. Leave the payments out with "
            "--where, or name the column that says which they are with --status."
        )


def details(lines: LineTable, faulty: Sequence[tuple[int, str]]) -> dict[int, str]:
    """What is in the faulty cell of those rows, given by `_line` and reason, that have one."""
    format = lines.format
    columns, discount = format.columns, format.discount
    cells = {n: columns.date for n, reason in faulty if reason == Reason.BAD_DATE and columns.date}
    if numbers := [number for number, reason in faulty if reason == Reason.BAD_AMOUNT]:
        read = (columns.amount, columns.quantity, columns.price, columns.refunded)
        used = [column for column in (*read, discount and discount.column) if column]
        notations = format.notations | (discount.notations if discount else {})
        found = lines.rows("probes/bad_numbers", numbers=numbers, columns=used, notations=notations)
        cells |= {number: used[place] for number, place in found}
    return faults.describe_cells(lines.table, cells, columns.customer)


def currencies(lines: LineTable) -> dict[str | None, str]:
    """Each market's currency, if any is named. Several in one market are refused."""
    format, table = lines.format, lines.table
    if not format.has_currency:
        return {}
    pairs = table.engine.rows("probes/currencies", has_market=bool(format.carried.market))
    found = sorted({currency for _, currency in pairs})
    if len({market for market, _ in pairs}) == len(pairs):
        unnamed = NO_MARKET if format.carried.market else None
        return {market or unnamed: currency for market, currency in pairs}
    if column := format.columns.currency:
        where, per = f"\"{column.name}\" ilike '{found[0]}'", f'--per "{column.name}"'
    else:
        assert format.symbol_column
        symbol = {"USD": "$", "EUR": "€", "GBP": "£"}.get(found[0], found[0])
        where, per = (
            f"\"{format.symbol_column.name}\" like '%{symbol}%'",
            "--per with a column of currencies",
        )
    raise InputError(
        f"{table.name} has amounts in {listed(found, quote='')}, which cannot be added together. "
        f"Keep one with --where ({where}), or segment each on its own with {per}."
    )


def _data_rows(lines: LineTable) -> int:
    rows = lines.counts.rows
    return rows.total() - rows[Reason.NOT_DATA] - rows[Reason.FILTERED]
