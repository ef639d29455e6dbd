"""How a column writes its ids. They stay as spelled, but for the harm that exports do to them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from segmentry.errors import InputError
from segmentry.sources.parsing.table import Column, Table

_FLOAT = re.compile(r"-?\d+(\.0+|,00?)")
_ROUNDED = re.compile(r"\d([.,]\d{1,6})?E\+\d\d")


@dataclass(frozen=True)
class IdForm:
    """How to read a column of ids."""

    is_float: bool = False
    """Whether they are whole numbers written as 17850.0."""
    usual: Literal["code", "email", "accented"] = "code"
    """What most look like, which decides the shortcut that is tried first."""
    guests: tuple[str, ...] = ()
    """The ids that stand for anybody."""


def id_form(table: Table, column: Column, guests: tuple[str, ...] = ()) -> IdForm:
    """The form of a column of ids. One file may write them as floats and another not."""
    values = table.values(column)
    refuse_rounded(table, column, values)
    in_parts = ([v for v in part if v[:1].isdigit()] for part in table.head_by_part(column))
    is_float = any(part and all(map(_FLOAT.fullmatch, part)) for part in (values, *in_parts))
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
