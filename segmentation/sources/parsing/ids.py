"""How a column writes its ids. They stay as spelled, but for the harm that exports do to them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from segmentry.errors import InputError
from segmentry.sources.parsing.table import Column, Table

_WHOLE = re.compile(r"-?\d+(\.0+|,00?)?")
_FRACTION = re.compile(r"\d+\.\d*[1-9]\d*")
_ROUNDED = re.compile(r"\d([.,]\d{1,6})?E\+\d\d")


@dataclass(frozen=True)
class IdForm:
    """How to read a column of ids."""

    is_float: bool = False
    """Whether they are whole numbers, so that 17850.0 is 17850."""
    usual: Literal["code", "email", "accented"] = "code"
    """What most look like, which decides the shortcut that is tried first."""
    guests: tuple[str, ...] = ()
    """The ids that stand for anybody."""


def id_form(table: Table, column: Column, guests: tuple[str, ...] = ()) -> IdForm:
    """The form of a column of ids. Any of its rows may have been through a column of floats."""
    values = table.values(column)
    refuse_rounded(table, column, values)
    is_float = any(map(_WHOLE.fullmatch, values)) and not any(map(_FRACTION.fullmatch, values))
    if not all(map(str.isascii, values)):
        return IdForm(is_float, "accented", guests)
    return IdForm(is_float, "email" if "@" in "".join(values[:1]) else "code", guests)


def refuse_rounded(table: Table, column: Column, ids: Iterable[str]) -> None:
    """Refuse ids that have been through a spreadsheet as numbers."""
    if any(map(_ROUNDED.fullmatch, ids)):
        raise InputError(
            f'{table.name}: a spreadsheet has rounded the ids in "{column.name}" to a form like '
            "1.23457E+12, so that different ones look alike. Export them again as text."
        )
