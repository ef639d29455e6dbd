"""Reading one cell as a date, in any spelling."""

import re
from datetime import datetime

from segmentry.sources.columns.vocabulary import month_numbers
from segmentry.sources.words import unaccented

_MONTHS = month_numbers()
_CLOCK = re.compile(
    r"(?:(?<=[a-z][0-9]{4}):)?(?<![0-9])(?P<H>[0-9]{1,2})(?::|h(?=[0-9]{2}$))(?P<M>[0-9]{2})"
    r"(?::(?P<S>[0-9]{2})(?:[.,](?P<f>[0-9]{1,9}))?)?"
    r"(?:\s*(?P<p>[ap]\.? ?m\b\.?))?"
    r"(?P<zone>\s*(?:[a-z]+/[a-z_/]+|z\b|utc|gmt|[a-z]{1,3}t\b)?"
    r"\s*(?:[-+][0-9]{1,2}(?::?[0-9]{2})?)?(?: \(.*\)| utc|\[.*\])?)",
    re.IGNORECASE,
)
_RESPELLINGS = (
    (re.compile(r"^(\d{4})(\d\d)(\d\d)[T ](\d\d):?(\d\d):?(\d\d)"), r"\1-\2-\3 \4:\5:\6"),
    (re.compile(r"^(\w+[-./]\w+[-./]\d+ \d\d?)\.(\d\d)\.(\d\d)"), r"\1:\2:\3"),
    (re.compile(r"^(\w+[-./]\w+[-./]\d+ \d\d?)\.(\d\d)$"), r"\1:\2"),
)
"""Times without colons, as in 20240131T101500 and Oracle's 31-JAN-24 10.15.00."""
_FILLER = re.compile(
    r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|er|at|of|de|t|z|uhr|[年月日]|\u0433|года|r"
    r"|(lun|mar|mercre|jeu|vendre|same)di|dimanche|(diens|donners|frei|sams|sonn)tag|mittwoch|à|um"
)
ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9:.]+ ?(Z|UTC|[-+][0-9:]+)?)?")
_NUMERIC = re.compile(
    r"([1-7][0-9]{4}|(19|20)[0-9]{6}([0-9]{4}|[0-9]{6})?|[3-9][0-9]{8}|[1-3][0-9]{9}([0-9]{3})*)"
    r"([.,][0-9]*)?|1\.[0-9]+e\+(09|12|15|18)"
)


def parse(text: str | None, day_first: bool | None) -> datetime | None:
    """The date and time as written, whatever zone follows. A two-digit year comes last."""
    found = _read(text or "", day_first)
    return found[0] if found else None


def is_date(cell: str) -> bool:
    """Whether a cell is a date under some reading. Bare numbers do not count."""
    return bool(ISO.fullmatch(cell) or _read(cell, True) or _read(cell, False))


def is_numeric_date(cell: str) -> bool:
    """Whether a number is in the range of Excel serials, of 20240131 or of Unix times."""
    return _NUMERIC.fullmatch(cell) is not None


def format_of(text: str, day_first: bool | None) -> str | None:
    """The strptime format that reads a cell and its like, if there is one."""
    found = _read(text, day_first)
    return found[1] if found else None


def _read(text: str, day_first: bool | None) -> tuple[datetime, str | None] | None:
    if not 6 <= len(text) <= 80:
        return None
    for pattern, spelling in _RESPELLINGS:
        if pattern.match(text):
            found = _read_fields(pattern.sub(spelling, text), day_first)
            return found and (found[0], None)
    return _read_fields(text, day_first)


def _read_fields(text: str, day_first: bool | None) -> tuple[datetime, str | None] | None:
    clock = _CLOCK.search(text)
    day = text[: clock.start()] + " " * len(clock[0]) + text[clock.end() :] if clock else text
    tokens = list(re.finditer(r"[0-9]+|[^\W0-9_]+", day))
    fields = [token for token in tokens if not _FILLER.fullmatch(token[0].lower())]
    if len(fields) != 3 or re.search(r"[^\w\s\-/.,']", day):
        return None
    words = [field[0] for field in fields]
    codes = _codes(words, day_first)
    if codes is None:
        return None
    parts = dict(zip(codes, words, strict=True))
    year = int(parts.get("Y") or parts["y"])
    year += 0 if "Y" in parts else 2000 if year < 69 else 1900
    month = int(parts["m"]) if "m" in parts else _MONTHS[unaccented(parts["b"]).lower()]
    hour, minute, second = (int(clock[key] or 0) if clock else 0 for key in "HMS")
    micros = int((clock["f"] or "").ljust(6, "0")[:6]) if clock else 0
    if clock and clock["p"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["p"][0] in "pP")
    try:
        found = datetime(year, month, int(parts["d"]), hour, minute, second, micros)
    except ValueError:
        return None
    spans = {field.span(): code for field, code in zip(fields, codes, strict=True)}
    return found, _format(text, spans, clock)


def _codes(words: list[str], day_first: bool | None) -> str | None:
    """The strptime letter of each of a date's three fields."""
    shape = "".join(
        "b" if unaccented(word).lower() in _MONTHS
        else "?" if not word.isascii() or not word.isdigit()
        else {1: "1", 2: "2", 4: "Y"}.get(len(word), "?")
        for word in words
    )  # fmt: skip
    if re.fullmatch("Y[12b][12]", shape):
        return "Ybd" if "b" in shape else "Ymd"
    year = "Y" if shape[2] == "Y" else "y"
    if re.fullmatch("([12]b|b[12])[2Y]", shape):
        return ("bd" if shape[0] == "b" else "db") + year
    if re.fullmatch("[12][12][2Y]", shape) and day_first is not None:
        return ("dm" if day_first else "md") + year
    return None


def _format(
    text: str, spans: dict[tuple[int, int], str], clock: re.Match[str] | None
) -> str | None:
    if clock:
        if clock["zone"].strip() or len(clock["f"] or "") > 6:
            return None
        codes = {"H": "I" if clock["p"] else "H", "M": "M", "S": "S", "f": "f", "p": "p"}
        spans |= {clock.span(key): code for key, code in codes.items() if clock[key]}
    for (start, end), code in sorted(spans.items(), reverse=True):
        is_full = code == "b" and end - start > 3
        text = f"{text[:start]}%{'B' if is_full else code}{text[end:]}"
    return text if re.fullmatch(r"(%\w|[-/.,: T])+", text) else None
