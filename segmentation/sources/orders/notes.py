"""What a reader should know about how a source's orders were read. The stages add their own."""

from collections.abc import Iterator

from segmentry.settings.source import SourceSettings
from segmentry.sources.orders.line_table import LineTable
from segmentry.sources.orders.repeats import FEW_ROWS
from segmentry.sources.orders.stages import SettledLines
from segmentry.sources.orders.status_rules import Statuses
from segmentry.sources.orders.statuses import SEPARATOR
from segmentry.sources.reasons import Reason
from segmentry.sources.words import listed

_MOST_STATUSES = 50
_ENOUGH_CUSTOMERS = 20
_DISCOUNTS = {
    "amount": "an amount",
    "unit-amount": "an amount for each unit",
    "percent": "a percentage",
    "fraction": "a fraction",
}


def notes(settled: SettledLines, settings: SourceSettings) -> list[str]:
    """The sentences that apply."""
    lines = settled.lines
    found = [
        *_of_duplicates(lines, settings),
        *_of_rows(lines, settings),
        *_of_customers(lines),
        *lines.notes,
        *_of_money(lines),
        *_of_statuses(lines, settled.statuses),
    ]
    if settled.has_several_currencies:
        found.append(
            "Each market has its own currency. A customer's orders in another were left out."
        )
    return found


def shown_status(status: str | None) -> str | None:
    """A status as it may appear in a report."""
    joined = " / ".join(filter(None, (status or "").split(SEPARATOR)))
    return "(withheld)" if "@" in joined else joined.strip()[:100] or None


def shown_statuses(statuses: Statuses) -> dict[str, str | None]:
    """How each status is listed. Past the commonest, they are remarks and may be personal."""
    return {
        status: shown_status(status) if position < _MOST_STATUSES else "(other)"
        for position, status in enumerate(statuses.treatments)
    }


def _of_duplicates(lines: LineTable, settings: SourceSettings) -> Iterator[str]:
    """Counting them is another scan, which a large source gets only if its first rows have some."""
    if lines.has(Reason.REPEATED_TOTAL, Reason.REPEATED_ORDER, Reason.REPEATED_LINE):
        return
    first_rows = list(zip(*lines.table.head.values(), strict=True))
    has_sign = len(first_rows) - len(set(first_rows)) > 4 or settings.duplicates == "keep"
    if not (settings.count_duplicates or has_sign or lines.counts.rows.total() <= FEW_ROWS):
        yield "There was no sign of duplicate rows. To be sure, pass --count-duplicates."
    elif count := lines.row("probes/duplicates")[0]:
        yield (
            f"{count:,} exact duplicate {'row was' if count == 1 else 'rows were'} kept. "
            "To leave such rows out, pass --duplicates drop."
        )


def _of_rows(lines: LineTable, settings: SourceSettings) -> Iterator[str]:
    columns, form = lines.format.columns, lines.format.date_form
    if settings.where and not lines.has(Reason.FILTERED):
        yield "--where left no row out. It compares text with its case, unless you write ilike."
    if columns.date is None:
        yield "No order date was found, so there is no recency. Pass --date if there is one."
    elif columns.order is None:
        yield (
            f'There is no order column, so a customer\'s rows with one "{columns.date.name}" are '
            "one order. Pass --order if there is one."
        )
    if lines.format.first_lines.blank:
        yield "Rows with no order, customer or date were read as further lines of the order above."
    if form.day_first is not None and any(
        f[1] in "dm" and "%b" not in f.lower() for f in form.formats
    ):
        yield f"Dates were read {'day' if form.day_first else 'month'} first."


def _of_customers(lines: LineTable) -> Iterator[str]:
    columns, guests = lines.format.columns, lines.format.customer_form.guests
    if columns.guest_email:
        yield f'Guests, who have no customer id, are told apart by "{columns.guest_email.name}".'
    elif guests and lines.has(Reason.NO_CUSTOMER):
        yield f"The id {listed(guests, last='or')} was taken for guests, not for one customer."
    counts = (lines.row("probes/second_orders", limit=limit) for limit in (50_000, None))
    if all(_ENOUGH_CUSTOMERS <= orders == customers for orders, customers in counts):
        yield (
            f'Each value of "{columns.customer.name}" has only one order, so it may name orders '
            "and not people. If another column follows a person, pass it as --customer."
        )


def _of_money(lines: LineTable) -> Iterator[str]:
    columns, discount = lines.format.columns, lines.format.discount
    if columns.divisor > 1:
        yield f'"{columns.money.name}" was divided by {columns.divisor:,}, to give whole units.'
    if columns.refunded:
        yield f'Refunds in "{columns.refunded.name}" were subtracted.'
    if columns.sign and lines.format.returns == "by quantity":
        yield f'Any line with "{columns.sign.name}" below zero was subtracted.'
    if discount:
        yield f'"{discount.column.name}" was taken off as {_DISCOUNTS[discount.kind]}.'


def _of_statuses(lines: LineTable, statuses: Statuses) -> Iterator[str]:
    if len(columns := lines.format.columns.statuses) > 1:
        yield f"Statuses were read from {listed([column.name for column in columns])}."
    shown = shown_statuses(statuses)
    if unknown := {shown[status] or "" for status in statuses.having("UNKNOWN")}:
        yield (
            f"Orders with the unknown status {listed(sorted(unknown), last='or')} were counted. "
            "Leave any out with --where."
        )
