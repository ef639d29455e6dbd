"""What is refused or pointed out about a source of orders, always from all of its rows."""

from collections.abc import Sequence

from segmentry.errors import InputError
from segmentry.sources import faults
from segmentry.sources.parcels import Count, Parcels
from segmentry.sources.reasons import UNREADABLE, Reason
from segmentry.sources.statuses import Treatment
from segmentry.sources.words import concepts_of, listed

_COUNT_DUPLICATES_UP_TO = 2_000_000
_MOST_BLANK = {Reason.NO_DATE: 0.25, Reason.NO_AMOUNT: 0.5}
_ADVICE = {
    Reason.SLIPPED: "Put quotes around values that hold the separator, or export the file again.",
    Reason.BAD_DATE: "Correct them, or pass --date-format, or --date with another column.",
    Reason.BAD_AMOUNT: "Correct them, or pass --decimal, or --amount with another column.",
}


def refuse_faults(parcels: Parcels) -> None:
    """Refuse a source with too many rows that cannot be read, or that lack a date or amount."""
    counts, table, columns = parcels.counts, parcels.table, parcels.lines.columns
    rows = _rows(parcels) - sum(
        counts.get(r, Count()).rows for r in (Reason.FURNITURE, Reason.FILTERED)
    )
    found = sorted((r for r in UNREADABLE if r in counts), key=lambda reason: -counts[reason].rows)
    if found:
        first = [(counts[reason].first_line, reason) for reason in found]
        shown = details(parcels, first)
        first_faults = [(line, shown.get(line, reason)) for line, reason in first]
        total = sum(counts[reason].rows for reason in found)
        faults.refuse_unreadable(table, total, rows, first_faults, _ADVICE[found[0]])
    for reason, column in (
        (Reason.NO_DATE, columns.date),
        (Reason.NO_AMOUNT, columns.amount or columns.price),
    ):
        blank = counts.get(reason, Count()).rows
        if column and blank > max(_MOST_BLANK[reason] * rows, 3):
            raise InputError(
                f'{table.name}: "{column.name}" is empty in {blank:,} of {rows:,} rows. Fill it '
                "in, "
                f'name another column, or leave them out with --where \'"{column.name}" is not '
                "null'."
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
            "bad_numbers", lines=amounts, columns=used, reading=parcels.lines
        )
        cells |= {line: used[position] for line, position in found}
    return faults.describe_cells(parcels.table, cells, columns.customer)


def currencies(parcels: Parcels) -> list[str]:
    """The currencies that count. Several are refused, unless each market has one."""
    lines, table = parcels.lines, parcels.table
    if not lines.has_currency:
        return []
    pairs = table.engine.rows("currencies", has_market=bool(lines.carried.market))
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


def notes(parcels: Parcels, currencies: Sequence[str], count_duplicates: bool) -> list[str]:
    """What a reader should know about how the orders were read."""
    lines, columns = parcels.lines, parcels.lines.columns
    found = []
    if not count_duplicates and _rows(parcels) > _COUNT_DUPLICATES_UP_TO:
        found.append("Any exact duplicate rows were kept. Pass --count-duplicates to count them.")
    elif parcels.duplicates and not parcels.repeats_totals:
        count = parcels.duplicates
        found.append(f"{count:,} exact duplicate {'row was' if count == 1 else 'rows were'} kept.")
    if columns.date is None:
        found.append(
            "No order date was found, so there is no recency. Pass --date if there is one."
        )
    if lines.date_form.day_first is not None and any(
        f[1] in "dm" and "%b" not in f.lower() for f in lines.date_form.formats
    ):
        found.append(f"Dates were read {'day' if lines.date_form.day_first else 'month'} first.")
    if parcels.repeats_totals and columns.amount:
        found.append(
            f'"{columns.amount.name}" is an order\'s total, and was counted once an order.'
        )
    if columns.refunded:
        found.append(f'Refunds in "{columns.refunded.name}" were subtracted.')
    if columns.quantity:
        unused = [
            c.name
            for c in parcels.table.columns
            if "discount" in c.name.lower() and "id" not in concepts_of(c.name)
        ]
        found += [
            f'Amounts are quantity times price: "{name}" was not subtracted.' for name in unused[:1]
        ]
    if len(lines.columns.statuses) > 1:
        found.append(f"Statuses were read from {listed([c.name for c in columns.statuses])}.")
    unknown = {
        shown_status(s) or "" for s, t in parcels.treatments.items() if t == Treatment.UNKNOWN
    }
    if unknown:
        found.append(
            f"Orders with the unknown status {listed(sorted(unknown), last='or')} were counted. "
            "Leave any out with --where."
        )
    if columns.guest_email:
        found.append(
            f'Guests, who have no customer id, are told apart by "{columns.guest_email.name}".'
        )
    elif lines.customer_form.guests:
        found.append("An id of zero or less was taken for guests, not for one customer.")
    if len(currencies) > 1:
        found.append(
            "Each market has its own currency. A customer's orders in another were left out."
        )
    return found


def shown_status(status: str | None) -> str | None:
    """A status as it may appear in a report."""
    return "(withheld)" if status and "@" in status else (status or "").strip()[:100] or None


def _rows(parcels: Parcels) -> int:
    return sum(count.rows for count in parcels.counts.values())
