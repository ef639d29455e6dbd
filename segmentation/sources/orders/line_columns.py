"""The source's own columns in `order_lines`: their names there, and the types of those in text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.roles import share_of
from segmentry.sources.orders.line_format import Lines
from segmentry.sources.parsing import dates, numbers
from segmentry.sources.parsing.date_forms import DateForm, date_form
from segmentry.sources.parsing.notations import notations_of
from segmentry.sources.parsing.numbers import Notation
from segmentry.sources.parsing.table import Column, Table

_TAKEN = ("customer_id", "order_id", "date", "amount")


@dataclass(frozen=True)
class TypedColumn:
    """A column as numbers, as times, or else as its source gave it."""

    column: Column
    notation: Notation | None = None
    is_whole: bool = False
    form: DateForm | None = None


class LineColumns:
    """Types a column of text when a query first names it, because that can take a scan."""

    def __init__(self, table: Table, settings: SourceSettings) -> None:
        self._table, self._settings = table, settings
        self._typed: dict[Column, TypedColumn] = {}

    @property
    def by_name(self) -> dict[str, Column]:
        """Each under its name in `order_lines`, which ends in `_source` if its own is taken."""
        return {c.name + "_source" * (c.name.lower() in _TAKEN): c for c in self._table.columns}

    def first_values(self, name: str) -> Sequence[str]:
        """A column's first values as text, without blanks. They are the same in every share."""
        return self._table.values(self.by_name[name])

    def typed_for(self, query: str, lines: Lines) -> dict[str, TypedColumn]:
        """Every column, with types for those that a query names."""
        columns = self.by_name
        for name, column in columns.items():
            spelled = re.escape(name.replace('"', '""'))
            if column not in self._typed and re.search(rf"(?i)(?<!\w){spelled}(?!\w)", query):
                self._typed[column] = self._type(column, lines)
        return {name: self._typed.get(c, TypedColumn(c)) for name, c in columns.items()}

    def _type(self, column: Column, lines: Lines) -> TypedColumn:
        table, values = self._table, self._table.values(column)
        if column.kind != "text" or column in (lines.columns.customer, lines.columns.order):
            return TypedColumn(column)
        if column in lines.notations:
            return TypedColumn(column, lines.notations[column])
        if column == lines.columns.date:
            return TypedColumn(column, form=lines.date_form)
        with suppress(InputError):  # A column that can be read in two ways stays text.
            if share_of(values, dates.is_date) > 0.9:
                return TypedColumn(column, form=date_form(table, column, None, is_thorough=True))
            if share_of(values, numbers.is_number) > 0.9:
                return self._as_numbers(column)
        return TypedColumn(column)

    def _as_numbers(self, column: Column) -> TypedColumn:
        """Codes such as 85123A or 00123 among the numbers keep a column text."""
        mark = notations_of(self._table, [column], self._settings.decimal)[column].mark
        notation = Notation(mark or self._settings.decimal or ".", is_plain=False)
        others, is_whole = self._table.engine.row(
            "probes/column_numbers", column=column, notation=notation
        )
        is_measure = concepts_of(column.name) & {"quantity", "price", "money", "total"}
        if others and not is_measure:
            return TypedColumn(column)
        return TypedColumn(column, notation, is_whole)
