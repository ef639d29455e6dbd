"""The relation `order_lines`, and the names and types of the source's own columns in it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.roles import share_of
from segmentry.sources.numbering import Numbers
from segmentry.sources.orders.line_format import LineFormat
from segmentry.sources.orders.line_table import LineTable
from segmentry.sources.orders.order_totals import line_value
from segmentry.sources.orders.period import Period
from segmentry.sources.orders.stages import SettledLines
from segmentry.sources.parsing import dates, numbers
from segmentry.sources.parsing.date_forms import DateForm, date_form
from segmentry.sources.parsing.notations import notations_of
from segmentry.sources.parsing.numbers import Notation
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.reasons import Reason

_TAKEN = ("customer_id", "order_id", "date", "amount")
_SHARING_A_TOTAL = (Reason.FURTHER_LINE, Reason.REPEATED_TOTAL)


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
        return {c.name + "_source" * (c.name.lower() in _TAKEN): c for c in self._table.all_columns}

    def first_values(self, name: str) -> Sequence[str]:
        """A column's first values as text, without blanks."""
        return self._table.values(self.by_name[name])

    def named_in(self, query: str) -> dict[str, Column]:
        """The columns whose names are in a query's text."""

        def is_named(name: str) -> bool:
            spelled = re.escape(name.replace('"', '""'))
            return bool(re.search(rf"(?i)(?<!\w){spelled}(?!\w)", query))

        return {name: column for name, column in self.by_name.items() if is_named(name)}

    def as_given(self, query: str | None) -> dict[str, TypedColumn]:
        """The columns that a query names, or all of them, in the types that the source gives."""
        columns = self.by_name if query is None else self.named_in(query)
        return {name: TypedColumn(column) for name, column in columns.items()}

    def typed_for(self, query: str, lines: LineTable) -> dict[str, TypedColumn]:
        """The columns that a query names, as numbers or times if that is what they hold."""
        columns = self.named_in(query)
        lines.widen(columns.values())
        for column in columns.values():
            if column not in self._typed:
                self._typed[column] = self._type(column, lines.format)
        return {name: self._typed[column] for name, column in columns.items()}

    def _type(self, column: Column, format: LineFormat) -> TypedColumn:
        table, values = self._table, self._table.values(column)
        if column.kind != "text" or column in (format.columns.customer, format.columns.order):
            return TypedColumn(column)
        if column in format.notations:
            return TypedColumn(column, format.notations[column])
        if column == format.columns.date:
            return TypedColumn(column, form=format.date_form)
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
        return TypedColumn(column, notation, bool(is_whole))


def define_order_lines(
    settled: SettledLines, period: Period, columns: Mapping[str, TypedColumn], has_order_id: bool
) -> None:
    """Define the view. Cells that the first pass did not keep take one more scan of the source."""
    lines = settled.lines
    has_order_id &= lines.format.columns.order is not None
    computed = {"order_id": "order_id"} if has_order_id else {}
    lines.widen((typed.column for typed in columns.values()), computed)
    if is_spread := lines.has(*_SHARING_A_TOTAL):
        lines.rows("staging/spread_totals", value=line_value(lines))
    lines.rows(
        "staging/order_lines",
        period=period,
        columns=columns,
        has_order_id=has_order_id,
        has_currencies=settled.has_several_currencies,
        is_spread=is_spread,
    )


def customers_of_lines(lines: LineTable) -> Numbers:
    """The customer's number for each position in `placed_lines`, once that is defined."""
    if not lines.has(*_SHARING_A_TOTAL):
        return lines.customers.of_lines
    spread = lines.table.engine.arrow_of("select position, first from spread_totals")
    customers = lines.customers.of_lines.copy()
    customers[spread["position"].to_numpy()] = customers[spread["first"].to_numpy()]
    return customers
