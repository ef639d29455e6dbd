"""Finding the customers whom a list of opt-outs names, by email address, id or phone number."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from segmentry.campaigns.contacts import EMAIL, PHONE_COLUMN, Contacts, is_named
from segmentry.errors import InputError
from segmentry.sources.readers.cells import columns_of

_ID_COLUMN = re.compile(r"^(customer|client|user|member|account|external)?(id|number|no)?$")
_HEADING_ROWS = 5  # A title may stand above the header.
_PHONE = re.compile(r"\+?[\d ().\-/]{9,}")
# A national number and its international spelling end alike.
_PHONE_DIGITS = 9


def opted_out(path: Path, ids: Sequence[str], contacts: Contacts) -> NDArray[np.bool_]:
    """Which of all the shop's customers the file names. A file that can name none is refused."""
    columns = columns_of(path)
    if not columns:
        raise InputError(f"--suppress {path} is empty, as a failed export is. Export it again.")
    emails = {e.lower() for column in columns for cell in column for e in _emails_in(cell)}
    id_columns = _headed(columns, _ID_COLUMN) or ([] if emails else _mostly_ids(columns, ids))
    phone_columns = _headed(columns, PHONE_COLUMN) or (columns if len(columns) == 1 else [])
    phones = {_ending(c) for column in phone_columns for c in column if _PHONE.fullmatch(c)}

    is_listed = _has_id_among([cell for column in id_columns for cell in column], ids)
    can_compare = (emails and any(contacts.emails)) or (phones and any(contacts.phones))
    has_entries = emails or any(len(column) > 1 for column in columns)
    if has_entries and not can_compare and not is_listed.any():
        advice = (
            "The customers have no email address: run again with --keep and their email column."
            if emails
            else "It needs a column of their ids, email addresses or phone numbers."
        )
        raise InputError(f"--suppress {path} names none of the customers. {advice}")
    is_listed |= [email in emails for email in contacts.emails]
    is_listed |= [bool(phone and _ending(phone) in phones) for phone in contacts.phones]
    return is_listed


def _emails_in(cell: str) -> list[str]:
    """A cell may hold several, or a name beside one. CSV guards some with an apostrophe."""
    return [found.lstrip("'").removeprefix("mailto:") for found in EMAIL.findall(cell)]


def _headed(columns: list[list[str]], heading: re.Pattern[str]) -> list[list[str]]:
    return [c for c in columns if any(is_named(cell, heading) for cell in c[:_HEADING_ROWS])]


def _mostly_ids(columns: list[list[str]], ids: Sequence[str]) -> list[list[str]]:
    """Without a heading to go by: the only column, or those of which half are different ids."""
    if len(columns) == 1:
        return columns
    known = set(map(_loose, ids))
    return [c for c in columns if 2 * len(known.intersection(map(_loose, c))) >= len(c)]


def _has_id_among(cells: list[str], ids: Sequence[str]) -> NDArray[np.bool_]:
    """A cell that is nobody's id as it stands may have been through a spreadsheet."""
    exact = set(cells)
    altered = set(map(_loose, exact.difference(ids)))
    return np.array([id_ in exact or _loose(id_) in altered for id_ in ids], dtype=np.bool_)


def _loose(id_: str) -> str:
    return id_.casefold().lstrip("'0").removesuffix(".0")


def _ending(phone: str) -> str:
    return re.sub(r"\D", "", phone)[-_PHONE_DIGITS:]
