"""Showing rows that cannot be read, without showing a customer, and refusing too many of them."""

import re
from collections.abc import Mapping, Sequence

from segmentry.errors import InputError
from segmentry.sources import limits
from segmentry.sources.parsing import numbers
from segmentry.sources.parsing.table import Column, Table


def describe_cells(
    table: Table, cells: Mapping[int, Column], customer: Column | None
) -> dict[int, str]:
    """For each line, what its faulty cell holds. A value that looks like an id is withheld."""
    if not cells:
        return {}
    ids = {_outline(value) for value in table.values(customer)} if customer else set()
    columns = list(dict.fromkeys(cells.values()))
    found = {}
    for line, *values in table.engine.rows("probes/cells_at", lines=list(cells), columns=columns):
        column = cells[line]
        value = values[columns.index(column)] or ""
        is_private = "@" in value or _outline(value) in ids or len(value) > 30
        found[line] = f'"{column.name}" holds ' + (
            "another kind of value" if is_private else f'"{value}"'
        )
        if numbers.PLAIN.fullmatch(value) and abs(float(value)) >= limits.AMOUNT:
            found[line] += f", which is past the limit of {limits.AMOUNT:g}"
    return found


def refuse_unreadable(
    table: Table, count: int, rows: int, first: Sequence[tuple[int, str]], advice: str
) -> None:
    """Refuse a source with too many unreadable rows. `first` is some lines and their faults."""
    if count <= limits.UNREADABLE_SHARE * rows:
        return
    places = [(*table.place(line), fault) for line, fault in first]
    shown = "; ".join(
        f"{file + ' ' if file != table.name else ''}line {line}: {fault}"
        for file, line, fault in places
    )
    raise InputError(
        f"{table.name}: {count:,} of {rows:,} rows cannot be read, and the limit is "
        f"{limits.UNREADABLE_SHARE:.0%} ({shown}). {advice}"
    )


def _outline(value: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", value))
