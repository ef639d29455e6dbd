"""What is refused in a source of orders, always judged from all of its rows."""

from collections.abc import Sequence

from segmentry.errors import InputError
from segmentry.sources.orders.parcels import Count, Parcels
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


def refuse_faults(parcels: Parcels) -> None:
    """Refuse a source with too many rows that cannot be read, or that lack a date or amount."""
    counts, table, columns = parcels.counts, parcels.table, parcels.lines.columns
    rows = sum(c.rows for r, c in counts.items() if r not in (Reason.NOT_DATA, Reason.FILTERED))
    found = sorted((r for r in UNREADABLE if r in counts), key=lambda reason: -counts[reason].rows)
    if found:
        first = [(counts[reason].first_line, reason) for reason in found]
        shown = details(parcels, first)
        first_faults = [(line, shown.get(line, reason)) for line, reason in first]
        total = sum(counts[reason].rows for reason in found)
        faults.refuse_unreadable(table, total, rows, first_faults, _ADVICE[found[0]])
    for reason, column in (
        (Reason.NO_DATE, columns.date),
        (Reason.NO_AMOUNT, columns.money),
    ):
        blank = counts.get(reason, Count()).rows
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


def details(parcels: Parcels, lines: Sequence[tuple[int, str]]) -> dict[int, str]:
    """What is in the faulty cell of those lines that have one."""
    columns = parcels.lines.columns
    cells = {
        line: columns.date for line, reason in lines if reason == Reason.BAD_DATE and columns.date
    }
    if amounts := [line for line, reason in lines if reason == Reason.BAD_AMOUNT]:
        used = [c for c in (columns.amount, columns.quantity, columns.price, columns.refunded) if c]
        found = parcels.table.engine.rows(
            "probes/bad_numbers", lines=amounts, columns=used, reading=parcels.lines
        )
        cells |= {line: used[position] for line, position in found}
    return faults.describe_cells(parcels.table, cells, columns.customer)


def currencies(parcels: Parcels) -> list[str]:
    """The currencies that count. Several are refused, unless each market has one."""
    lines, table = parcels.lines, parcels.table
    if not lines.has_currency:
        return []
    pairs = table.engine.rows("probes/currencies", has_market=bool(lines.carried.market))
    found = sorted({currency for _, currency in pairs})
    if len({market for market, _ in pairs}) == len(pairs):
        return found
    if column := lines.columns.currency:
        where, per = f"\"{column.name}\" ilike '{found[0]}'", f'--per "{column.name}"'
    else:
        assert lines.symbol_column
        symbol = {"USD": "$", "EUR": "€", "GBP": "£"}.get(found[0], found[0])
        where, per = (
            f"\"{lines.symbol_column.name}\" like '%{symbol}%'",
            "--per with a column of currencies",
        )
    raise InputError(
        f"{table.name} has amounts in {listed(found, quote='')}, which cannot be added together. "
        f"Keep one with --where ({where}), or segment each on its own with {per}."
    )
