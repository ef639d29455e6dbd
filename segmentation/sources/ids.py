"""How a column writes its ids. They stay as spelled, but for the harm that exports do to them."""

import re
from dataclasses import dataclass

from segmentry.errors import InputError
from segmentry.sources.table import Column, Table

_GUEST_IDS = ("0", "-1")
_FLOAT = re.compile(r"-?\d+(\.0+|,00?)")
_ROUNDED = re.compile(r"\d[.,]\d{1,6}E\+\d\d")


@dataclass(frozen=True)
class IdForm:
    """How to read a column of ids."""

    is_float: bool = False
    """Whether they are whole numbers written as 17850.0."""
    guests: tuple[str, ...] = ()
    """The ids that stand for anybody."""


def id_form(
    table: Table, column: Column, of_customers: bool = False, has_guests: bool = False
) -> IdForm:
    """The form of a column of ids. `has_guests` says that the export is known to use 0 for them."""
    values = table.values(column)
    rounded = [value for value in values if _ROUNDED.fullmatch(value)]
    if len(rounded) > 1:
        raise InputError(
            f'{table.name}: a spreadsheet has rounded the ids in "{column.name}" to a form like '
            "1.23457E+12, so that different ones look alike. Export them again as text."
        )
    in_parts = ([v for v in part if v[:1].isdigit()] for part in table.head_by_part(column))
    is_float = any(part and all(map(_FLOAT.fullmatch, part)) for part in (values, *in_parts))
    if has_guests:
        return IdForm(is_float, _GUEST_IDS)
    suspects = {value.removesuffix(".0") for value in values} & set(_GUEST_IDS)
    if not of_customers or not suspects:
        return IdForm(is_float)
    # Ids may start at 0, so it takes far more rows than anyone else has to make that a guest.
    found = table.engine.rows("guest_ids", column=column, form=IdForm(is_float), ids=_GUEST_IDS)
    return IdForm(is_float, tuple(row[0] for row in found))
