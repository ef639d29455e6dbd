"""Customers' contact details: which kept columns hold them, and their standard spelling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import phonenumbers
import pyarrow as pa
import pycountry

from segmentry.sources.words import name_key, unaccented

Texts = Sequence[str | None]

EMAIL = re.compile(r"[^\s@,;<>\"]+@[^\s@,;<>\"]+\.[^\s@,;<>\"]+")
PHONE_COLUMN = re.compile(r"phone|mobile|^tel$|telefon|^sms|^cell")
_FIRST_NAME = re.compile(r"(first|given|fore)name|^fn$|^fname$|vorname|prenom|voornaam")
_LAST_NAME = re.compile(r"(last|family|sur)name|^ln$|^lname$|nachname|apellido|achternaam")
_COUNTRY = re.compile(r"country|^land$|^pays$|^pais$")
_POSTCODE = re.compile(r"zip|postal|postcode|^plz$")
_OTHER_COUNTRY_NAMES = {"uk": "GB", "england": "GB", "scotland": "GB", "wales": "GB", "eire": "IE"}


@dataclass(frozen=True)
class Contacts:
    """Row for row with a table of customers. A detail that is unknown or unusable is None."""

    emails: Texts
    """In lower case."""
    phones: Texts
    """In E.164, such as +442079460018. A number without its country's code needs `countries`."""
    first_names: Texts
    last_names: Texts
    countries: Texts
    """ISO 3166 codes of two letters."""
    postcodes: Texts


def contacts_of(customers: pa.Table) -> Contacts:
    countries = [name and _country_code(name) for name in _named(customers, _COUNTRY)]
    phones = zip(_named(customers, PHONE_COLUMN), countries, strict=True)
    return Contacts(
        emails=_emails(customers),
        phones=[number and _international(number, country) for number, country in phones],
        first_names=_named(customers, _FIRST_NAME),
        last_names=_named(customers, _LAST_NAME),
        countries=countries,
        postcodes=_named(customers, _POSTCODE),
    )


def is_named(column: str, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(unaccented(name_key(column))))


def _named(customers: pa.Table, pattern: re.Pattern[str]) -> Texts:
    """Each customer's first value among the columns whose names fit."""
    columns = [_texts(customers[n]) for n in customers.column_names if is_named(n, pattern)]
    return _first_known(columns, len(customers))


def _emails(customers: pa.Table) -> Texts:
    """Addresses are known by their look, since the customer id is often one."""
    columns = []
    for column in customers.columns:
        start = _texts(column.drop_null()[:200])
        if sum(bool(EMAIL.fullmatch(text or "")) for text in start) > len(start) / 2:
            texts = _texts(column)
            columns.append([t.lower() if t and EMAIL.fullmatch(t) else None for t in texts])
    return _first_known(columns, len(customers))


def _texts(column: pa.ChunkedArray) -> Texts:
    return [None if cell is None else str(cell).strip() or None for cell in column.to_pylist()]


def _first_known(columns: Sequence[Texts], count: int) -> Texts:
    rows = zip([None] * count, *columns, strict=True)
    return [next(filter(None, row), None) for row in rows]


@cache
def _country_code(name: str) -> str | None:
    try:
        return str(pycountry.countries.lookup(name).alpha_2)
    except LookupError:
        return _OTHER_COUNTRY_NAMES.get(name.lower())


def _international(number: str, country: str | None) -> str | None:
    try:
        parsed = phonenumbers.parse(re.sub(r"^00", "+", number.removesuffix(".0")), country)
    except phonenumbers.NumberParseException:
        return None
    is_whole = phonenumbers.is_possible_number_with_reason(parsed)
    if is_whole != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    return phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)
