"""What a reader should know about how a source's orders were read."""

from collections.abc import Iterator, Sequence

from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.orders.parcels import Parcels
from segmentry.sources.orders.statuses import Treatment
from segmentry.sources.reasons import Reason
from segmentry.sources.words import listed

_MOST_STATUSES = 50


def notes(parcels: Parcels, currencies: Sequence[str], settings: SourceSettings) -> list[str]:
    """The sentences that apply."""
    found = [*_of_rows(parcels, settings), *_of_money(parcels), *_of_statuses(parcels)]
    if len(currencies) > 1:
        found.append(
            "Each market has its own currency. A customer's orders in another were left out."
        )
    return found


def shown_status(status: str | None) -> str | None:
    """A status as it may appear in a report."""
    return "(withheld)" if status and "@" in status else (status or "").strip()[:100] or None


def shown_statuses(parcels: Parcels) -> dict[str, str | None]:
    """How each status is listed. Past the commonest, they are remarks and may be personal."""
    return {
        status: shown_status(status) if position < _MOST_STATUSES else "(other)"
        for position, status in enumerate(parcels.treatments)
    }


def _of_rows(parcels: Parcels, settings: SourceSettings) -> Iterator[str]:
    lines, columns = parcels.lines, parcels.lines.columns
    if not settings.count_duplicates and not parcels.is_worth_counting_duplicates:
        yield "There was no sign of duplicate rows. To be sure, pass --count-duplicates."
    elif not parcels.repeats_totals and (count := parcels.duplicates):
        yield f"{count:,} exact duplicate {'row was' if count == 1 else 'rows were'} kept."
    if settings.where and Reason.FILTERED not in parcels.counts:
        yield "--where left no row out. It compares text with its case, unless you write ilike."
    if columns.date is None:
        yield "No order date was found, so there is no recency. Pass --date if there is one."
    elif columns.order is None:
        yield (
            f'There is no order column, so a customer\'s rows with one "{columns.date.name}" are '
            "one order. Pass --order if there is one."
        )
    form = lines.date_form
    if form.day_first is not None and any(
        f[1] in "dm" and "%b" not in f.lower() for f in form.formats
    ):
        yield f"Dates were read {'day' if form.day_first else 'month'} first."
    if columns.guest_email:
        yield f'Guests, who have no customer id, are told apart by "{columns.guest_email.name}".'
    elif guests := lines.customer_form.guests:
        yield f"The id {listed(guests, last='or')} was taken for guests, not for one customer."


def _of_money(parcels: Parcels) -> Iterator[str]:
    columns = parcels.lines.columns
    if columns.divisor > 1:
        yield f'"{columns.money.name}" was divided by {columns.divisor:,}, to give whole units.'
    if parcels.repeats_totals:
        yield f'"{columns.money.name}" is an order\'s total, and was counted once an order.'
    if columns.refunded:
        yield f'Refunds in "{columns.refunded.name}" were subtracted.'
    if columns.sign and parcels.lines.returns == "by quantity":
        yield f'Any line with "{columns.sign.name}" below zero was subtracted.'
    if columns.quantity:
        names = [c.name for c in parcels.table.columns if "id" not in concepts_of(c.name)]
        for name in [name for name in names if "discount" in name.lower()][:1]:
            yield f'Amounts are quantity times price: "{name}" was not subtracted.'


def _of_statuses(parcels: Parcels) -> Iterator[str]:
    if len(columns := parcels.lines.columns.statuses) > 1:
        yield f"Statuses were read from {listed([column.name for column in columns])}."
    shown = shown_statuses(parcels)
    unknown = {shown[s] or "" for s, t in parcels.treatments.items() if t == Treatment.UNKNOWN}
    if unknown:
        yield (
            f"Orders with the unknown status {listed(sorted(unknown), last='or')} were counted. "
            "Leave any out with --where."
        )
