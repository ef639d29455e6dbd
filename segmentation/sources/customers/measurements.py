"""Which columns of a customer table measure something, and which of those have a known meaning."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from segmentry.sources.columns.concepts import CURRENCY_CODES, concepts_of, words_of
from segmentry.sources.columns.ranks import rank
from segmentry.sources.parsing.table import Column

_COUNTS = (
    "frequency freq orders purchases transactions invoices visits count num n nb total quantity "
    "qty items units days weeks months years age tenure recency spend spent spending monetary "
    "amount value revenue sales income score rating sessions calls returns products size "
    "fee fees price cost balance dues"
)
# A name that ends in one of the first is a code whatever else it says: "size_code". The second
# yield to a count with many values ("sales_channel"), and the third to any count ("spend_mobile").
_SURE_CODES = (
    "id code key uuid flag zip zipcode postcode postal plz postleitzahl cp cep pin pincode ssn "
    "iban ean rep manager agent"
)
_CLASSES = "region channel type segment cluster group category status tier class band bracket label"
_CODES = (
    "no nr num # number index idx phone mobile telephone telefon telefono tel fax gender sex "
    "store branch country state city source"
)
_FILLERS = {"total", "net", "customer", "lifetime", "in", "of", "the", *CURRENCY_CODES.split()}
_MONEY = "(spend|spent|spending|monetary|revenue|sales)"
_SALES = "(orders?|purchases?|transactions?|invoices?)"
_MEANINGS = {
    "spending": rf"((annual|yearly|amount) )?{_MONEY}( value| amount)?|amount",
    "frequency": rf"({_SALES} )?freq(uency)?|((n|num|no|nb|number|count) )?{_SALES}( count)?",
    "recency": rf"recency( days)?|days since( last)? {_SALES}",
    "tenure": rf"tenure( days)?|days since first {_SALES}",
}
_YEARS = r"\b(year|yr|yob|since|born|joined|cohort|founded|anno|ano|annee)\b|jahr\b|jaar\b|year\b"
_FEW_VALUES = 12


class NumberSummary(NamedTuple):
    """What all of a column's numbers are like."""

    numbers: int
    unreadable: int
    least: float
    most: float
    distinct: int
    """Approximate, but all but exact for a few."""
    is_whole: bool
    is_padded: bool
    """Whether some begin as codes do: 00123, or +4930123456."""


def measurements(summaries: Mapping[Column, NumberSummary], rows: int) -> dict[Column, str | None]:
    """For each column of numbers, what keeps it from being a feature, or None."""
    found = {column: _objection(column, summary, rows) for column, summary in summaries.items()}
    # With nothing else to go on, small whole numbers are what was measured.
    for last_resort in ("small whole numbers", "constant"):
        if all(found.values()):
            found = {c: None if why == last_resort else why for c, why in found.items()}
    return found


def meanings(summaries: Mapping[Column, NumberSummary]) -> dict[str, Column]:
    """The column that is spending, frequency, recency or tenure, where there is no doubt."""
    found = {}
    for meaning, pattern in _MEANINGS.items():
        named = [
            c for c in summaries if re.fullmatch(pattern, _bare(c.name)) and summaries[c].numbers
        ]
        if len(named) == 1:
            found[meaning] = named[0]

    def is_score(meaning: str) -> bool:
        summary = summaries[found[meaning]]
        return (
            summary.is_whole and summary.numbers >= 20 and summary.least >= 1 and summary.most <= 5
        )

    def fits(meaning: str) -> bool:
        summary, name = summaries[found[meaning]], found[meaning].name.lower()
        if meaning == "tenure":  # As often in months or years.
            return summary.least >= 0 and ("day" in name or summary.most > 240)
        return meaning == "spending" or (
            summary.least >= 0 and (summary.is_whole or meaning == "recency")
        )

    if any(is_score(meaning) for meaning in ("spending", "recency") if meaning in found):
        return {}  # RFM scores from 1 to 5, not amounts and days.
    return {meaning: column for meaning, column in found.items() if fits(meaning)}


def _bare(name: str) -> str:
    return " ".join(word for word in words_of(name) if word not in _FILLERS)


def _is_code(column: Column, summary: NumberSummary, is_count: bool) -> bool:
    """Whether a column of whole numbers is named as a code."""
    words = words_of(column.name)
    last = next((word for word in reversed(words) if not word.isdigit()), "")
    if last in _SURE_CODES.split() and "per" not in words:
        return True
    if is_count:
        return last in _CLASSES.split() and summary.distinct <= _FEW_VALUES and len(words) == 2
    return (
        last in f"{_CLASSES} {_CODES}".split()
        or next(iter(words), "") in ("id", "code", "codigo", "codice", "zip", "postcode")
        or ("phone" in concepts_of(column.name) and summary.least >= 1e6)
        or re.search("[a-z]I[Dd]$", column.name) is not None
    )


def _objection(column: Column, summary: NumberSummary, rows: int) -> str | None:
    words = words_of(column.name)
    is_count = bool(set(_COUNTS.split()) & set(words)) or words[:2] in (
        ["number", "of"],
        ["no", "of"],
    )
    if not summary.numbers:
        return "empty"
    if column.name.startswith("Unnamed: ") and summary.is_whole:
        return "row numbers"
    if summary.is_padded or (summary.is_whole and _is_code(column, summary, is_count)):
        return "ids or codes"
    is_dated = concepts_of(column.name) & {"date"} or "dob" in words or rank("date", column.name)
    is_compact_date = summary.is_whole and 19_000_101 <= summary.least <= summary.most < 21e6
    if not is_count and (is_compact_date or (is_dated and summary.least >= 10_000)):
        return "dates"
    if {"latitude", "longitude", "lat", "lon", "lng"} & set(words) or words[-1:] == ["long"]:
        return "coordinates" if summary.least >= -180 and summary.most <= 360 else None
    is_in_years = summary.is_whole and summary.least >= 1800 and summary.most <= 2100
    if is_in_years and (is_dated or re.search(_YEARS, " ".join(words))):
        return "calendar years"
    if summary.least == summary.most and rows > 1:
        return "constant"
    if not summary.is_whole or (is_count and not {"is", "has"} & set(words)):
        return None
    if summary.least >= 0 and summary.most <= 1 and rows > 1:
        return "flags"
    if summary.least >= 1e8 and summary.most < 10 * summary.least and rows >= 10:
        return "ids or codes"
    if rows >= 20 and summary.most - summary.least + 1 == rows and summary.distinct > 0.8 * rows:
        return "row numbers"
    if summary.distinct <= _FEW_VALUES and rows >= 4 * summary.distinct:
        return "small whole numbers"
    return None
