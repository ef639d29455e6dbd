"""A look at the result: a few rows may not outweigh all others, or move the as-of date far."""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, pairwise

from segmentry.settings.source import SourceSettings
from segmentry.sources.orders.conflicts import Alternative, ConflictError
from segmentry.sources.orders.line_table import LineCounts, LineTable
from segmentry.sources.reasons import Reason

_ROWS_FOR_EACH = 20
"""A stray row shows only against at least this many ordinary ones."""
_MOST_STRAYS = 10
_SUSPECT_RATIO = 10
_ABSURD_RATIO = 10_000
"""An amount this many times the next largest is a barcode or a phone number."""
_LONG_GAP_DAYS = 45


@dataclass(frozen=True)
class DateRange:
    first: date | None = None
    last: date | None = None
    """The last day that is not in the future, nor that of a stray order."""
    note: str | None = None


def set_aside_outlying_amounts(lines: LineTable, settings: SourceSettings) -> None:
    """Leave out amounts that cannot be money, and refuse those that only may not be."""
    unit = 10**lines.format.digits
    if settings.largest_amount is not None:
        lines.change("staging/outlying_amounts", above=settings.largest_amount * unit, rows=None)
        return
    if not lines.format.has_currency and not _may_have_outliers(lines.counts):
        return
    for _, rows, total, largest in lines.rows("probes/largest_amounts", count=_MOST_STRAYS + 1):
        sizes = [abs(amount) for amount, _ in largest[: _MOST_STRAYS + 1]]
        count = _count_outliers(sizes, rows, total)
        if not count or not sum(amount for amount, _ in largest[:count]):
            continue  # A mistake that its own refund undoes does no harm.
        shown = f"{sizes[0] / unit:,.2f}"
        positions = [position for _, position in largest[:count]]
        file, line = lines.table.place(lines.numbers_of(positions[:1])[positions[0]])
        where = f"{file + ' ' if len(lines.table.parts) > 1 else ''}line {line}"
        if sizes[count - 1] < _ABSURD_RATIO * sizes[count]:
            usual = math.ceil(sizes[count] / unit)
            raise ConflictError(
                f"The amount {shown} on {where} is more than all others together"
                f"{f', and so are {count - 1} more' if count > 1 else ''}.",
                Alternative("it is a mistake", {"largest_amount": _round_up(usual)}),
                Alternative("it is real", {"largest_amount": _round_up(10 * sizes[0] / unit)}),
            )
        lines.change("staging/outlying_amounts", above=None, rows=positions)
        lines.notes.append(
            f"The amount {shown} on {where}{f' and {count - 1} more' if count > 1 else ''} dwarfs "
            "all others, and was left out. If it is real, pass a higher --largest-amount."
        )


def date_range(lines: LineTable) -> DateRange:
    """The days that a source covers. A few orders long after all others do not extend them."""
    days: Counter[date] = Counter()
    for reason, own in lines.counts.days.items():
        if reason not in (Reason.FILTERED, Reason.SLIPPED, Reason.NOT_DATA):
            days.update({day: rows for day, rows in own.items() if day})
    past = sorted(day for day in days if day <= date.today())
    first = min(days, default=None)
    for last in _days_before_long_gaps(past, days):
        lines.group()
        strays, orders = lines.row("probes/late_orders", last=last, today=date.today())
        if strays <= max(min(3, orders // _ROWS_FOR_EACH), min(_MOST_STRAYS, orders // 200)):
            what = "One order is" if strays == 1 else f"{strays} orders are"
            note = (
                f"{what} dated long after all others, up to {past[-1]}, and did not count. "
                f"If that date is right, pass --as-of {past[-1]}."
            )
            return DateRange(first, last, note)
    return DateRange(first, past[-1] if past else None)


def _may_have_outliers(counts: LineCounts) -> bool:
    """False if the largest amount is too small for `_count_outliers` to find any."""
    rest = counts.counted_turnover - _MOST_STRAYS * counts.largest
    return counts.largest > rest or counts.largest * counts.rows[None] >= _ABSURD_RATIO * rest


def _count_outliers(sizes: list[int], rows: int, total: int) -> int:
    """How many of the largest amounts stand apart from all the rest."""
    most = min(len(sizes) - 1, rows // _ROWS_FOR_EACH)
    for count in range(most, 0, -1):
        least, following, rest = sizes[count - 1], sizes[count], total - sum(sizes[:count])
        ratio = least / following if following else 0
        if ratio >= _ABSURD_RATIO or (least > rest and ratio >= _SUSPECT_RATIO):
            return count
    return 0


def _round_up(amount: float) -> int:
    """The next power of ten."""
    return int(10 ** math.ceil(math.log10(max(amount, 1))))


def _days_before_long_gaps(days: list[date], rows: Counter[date]) -> list[date]:
    """Of the last few days, those followed by a longer gap than the shop has had before."""
    total = sum(rows[day] for day in days)
    so_far = accumulate(rows[day] for day in days)
    gaps = [
        (day, (after - day).days, n)
        for (day, after), n in zip(pairwise(days), so_far, strict=False)
    ]
    found = []
    for place in range(max(len(gaps) - _MOST_STRAYS, 0), len(gaps)):
        day, gap, _ = gaps[place]
        usual = max((g for _, g, n in gaps[:place] if n > 0.01 * total + 1), default=0)
        if gap > max(_LONG_GAP_DAYS, 2 * usual):
            found.append(day)
    return found
