"""How a column writes its dates.

DuckDB reads the spellings that a column's first values show. `dates.parse` reads any other, as a
Python function in the query.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import duckdb

from segmentry.errors import InputError
from segmentry.sources import limits
from segmentry.sources.parsing.dates import ISO, format_of, is_date, is_numeric_date, parse
from segmentry.sources.parsing.table import Column, Table

_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", "T%H:%M:%S")
_SHORT_DATE = re.compile(r"(\d\d)([-/.])(\d\d?)\2(\d\d?)(?!\d)")
_YMD = ("%y", "%m", "%d")


@dataclass(frozen=True)
class DateForm:
    """How to read a column of text or numbers as dates."""

    is_iso: bool = False
    """Whether a cast reads them all."""
    formats: tuple[str, ...] = ()
    day_first: bool | None = None
    """For dates such as 03/04/2024. None leaves them unread."""


def date_form(table: Table, column: Column, told: str | None, is_thorough: bool) -> DateForm:
    """The form of a column. Its first values decide if they can, unless `is_thorough`."""
    values = table.values(column)
    if column.kind == "time" or (not told and not is_thorough and all(map(ISO.fullmatch, values))):
        return DateForm(is_iso=True)
    table.engine.provide("parse_date", parse, ["varchar", "boolean"], "timestamp")
    if told:
        return _told_form(table, told)
    if not any(is_date(value) or is_numeric_date(value) for value in values):
        raise InputError(
            f'{table.name}: "{column.name}" holds no dates in a known form{table.example(column)}. '
            "Pass --date-format, such as %d%m%Y, or --date with another column."
        )
    if year_first := _year_first(table, column, values):
        return _told_form(table, year_first)
    day_first = _order(table, column, "all") if is_thorough else None
    if not all(parse(value, None) or is_numeric_date(value) for value in values[:300]):
        for which in ("first", "telling", "all"):
            day_first = _order(table, column, which) if day_first is None else day_first
    counted = Counter(filter(None, (format_of(value, day_first) for value in values[:300])))
    formats = tuple(form for form, _ in counted.most_common(4))
    is_mixed = is_thorough or len(formats) > 1
    return DateForm(
        formats=_short_years_first(formats) if is_mixed else formats, day_first=day_first
    )


def _told_form(table: Table, told: str) -> DateForm:
    formats = [told + time for time in (_TIMES[:1] if re.search("%-?[HITXc]", told) else _TIMES)]
    try:
        table.engine.db.execute("select try_strptime('', $format)", {"format": told}).fetchall()
    except duckdb.Error:
        formats = []
    if not formats or not re.search("%-?[yYcx]", told):
        raise InputError(f"--date-format {told} is not a date format. Write it like %d/%m/%Y.")
    start = re.match(r"%-?([dm])", told)
    return DateForm(formats=_short_years_first(formats), day_first=start and start[1] == "d")


def _short_years_first(formats: Sequence[str]) -> tuple[str, ...]:
    """%Y would take 11 for the year 11, so %y gets the first try at a year that comes last."""
    short = [f.replace("%Y", "%y") for f in formats if not f.startswith("%Y")]
    return tuple(dict.fromkeys([*short, *formats]))


def _year_first(table: Table, column: Column, values: Sequence[str]) -> str | None:
    """The format of dates such as 24-02-06, if their first number is the year.

    Read day first, such dates spread over up to 31 years, of which the last are in the future.
    """
    this_year = date.today().year % 100
    found = [match for value in values if (match := _SHORT_DATE.match(value))]
    fitting = [m for m in found if int(m[1]) <= this_year and int(m[3]) <= 12 and int(m[4]) <= 31]
    if len(fitting) <= 0.95 * len(values):
        return None
    firsts, lasts, future_if_first, future_if_last = table.engine.row(
        "probes/year_position", {"this_year": this_year}, column=column, source=table.raw
    )
    if future_if_first > limits.UNREADABLE_SHARE or lasts < max(10, 2 * firsts):
        return None
    year_first, day_first = (found[0][2].join(order) for order in (_YMD, _YMD[::-1]))
    if future_if_last > limits.UNREADABLE_SHARE:
        return year_first
    raise InputError(
        f'{table.name}: "{column.name}" could have the year first or last ({found[0][0]}). '
        f"Pass --date-format {year_first} or {day_first}."
    )


def _order(table: Table, column: Column, which: str) -> bool | None:
    """Whether the day comes first, if the values tell. Only all of them can warrant a refusal."""
    rows, days, months, day, month, doubtful = table.engine.row(
        "probes/day_order",
        source=table.first_rows if which == "first" else table.raw,
        column=column,
        which=which,
    )
    is_mixed = min(days, months) > min(limits.UNREADABLE_SHARE * rows, max(days, months) / 10)
    if (days or months) and not is_mixed:
        return bool(days > months)
    if which != "all":
        return None
    if is_mixed:
        raise InputError(
            f'{table.name}: "{column.name}" has dates with the day first ({day}) and with the '
            f"month first ({month}). Write them one way, or pass --date-format to leave the others "
            "out."
        )
    if doubtful:
        mark, year = re.sub(r"\d", "", doubtful)[0], "%Y" if re.search(r"\d{4}", doubtful) else "%y"
        raise InputError(
            f'{table.name}: "{column.name}" could be day first or month first ({doubtful}). '
            f"Pass --date-format %d{mark}%m{mark}{year} or %m{mark}%d{mark}{year}."
        )
    return True  # Dates such as 01/01/2024 read the same either way.
