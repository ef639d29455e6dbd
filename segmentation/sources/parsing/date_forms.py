"""How a column writes its dates.

DuckDB reads the spellings that a column's first values show. `dates.parse` reads any other, as a
Python function in the query.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from segmentry.errors import InputError
from segmentry.sources import limits
from segmentry.sources.parsing.dates import ISO, format_of, is_date, is_numeric_date, parse
from segmentry.sources.parsing.table import Column, Table

_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", "T%H:%M:%S")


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


def _order(table: Table, column: Column, which: str) -> bool | None:
    """Whether the day comes first, if the values tell. Only all of them can warrant a refusal."""
    rows, days, months, day, month, doubtful = table.engine.row(
        "probes/day_order", column=column, which=which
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
