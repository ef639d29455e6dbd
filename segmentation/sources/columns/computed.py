"""Columns that are worked out from others, and the cells that their SQL is made of."""

from collections.abc import Sequence

from segmentry import sql
from segmentry.sources.parsing.date_forms import DateForm
from segmentry.sources.parsing.fields import Kind
from segmentry.sources.parsing.notations import notations_of
from segmentry.sources.parsing.numbers import Notation
from segmentry.sources.parsing.table import Column, Table


def computed(name: str, expression: str, cells: Sequence[Column], kind: Kind = "float") -> Column:
    """A column of numbers, from an expression over some cells of its row."""
    parts = dict.fromkeys(part for cell in cells for part in cell.parts or [cell])
    own = "double" if kind == "float" else "bigint"
    return Column(name, f"(({expression})::{own})", kind, True, own, tuple(parts))


def as_text(column: Column) -> str:
    """SQL for a cell in lower case, which is '' if it is empty."""
    return sql.render("staging/cell", column=column, notation=None, form=None).strip()


def as_number(table: Table, column: Column, decimal: str | None) -> str:
    """SQL for a cell as a number."""
    mark = notations_of(table, [column], decimal)[column].mark if column.kind == "text" else "."
    notation = Notation(mark or decimal or ".", is_plain=False)
    return sql.render("staging/cell", column=column, notation=notation, form=None).strip()


def as_time(column: Column, form: DateForm) -> str:
    """SQL for a cell as a timestamp."""
    return sql.render("staging/cell", column=column, notation=None, form=form).strip()
