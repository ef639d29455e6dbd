"""How a source's cells become order lines: the context of sql/sources/lines.sql."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import compress

from segmentry.settings.source import SourceSettings
from segmentry.sources import dates, ids, numbers
from segmentry.sources.carried import Carried
from segmentry.sources.condition import Condition, read_condition
from segmentry.sources.dates import DateForm
from segmentry.sources.ids import IdForm
from segmentry.sources.numbers import Notation
from segmentry.sources.order_columns import OrderColumns
from segmentry.sources.table import Column, Table
from segmentry.sources.words import concepts_of

DIGITS = 8
"""Money is summed in whole units of 1e-8, because a sum of doubles depends on their order."""


@dataclass(frozen=True)
class Lines:
    """A reading of the source. It starts from what the first rows show, and may be revised."""

    columns: OrderColumns
    carried: Carried
    condition: Condition | None
    customer_form: IdForm
    order_form: IdForm
    date_form: DateForm
    notations: dict[Column, Notation]
    filled: tuple[Column, ...]
    """Columns that are written on an order's first line only."""
    identity: tuple[Column, ...]
    """With the order and day, what tells a line from another in an overlapping file."""
    may_lack_amounts: bool
    """Whether an order's amount may stand on its first line only."""
    digits: int = DIGITS
    integer: str = "bigint"

    @property
    def has_status(self) -> bool:
        return bool(self.columns.statuses or self.columns.flags)

    @property
    def symbol_column(self) -> Column | None:
        """The column whose currency symbols are all that names the currency."""
        money = self.columns.amount or self.columns.price
        is_marked = money in self.notations and not self.notations[money].is_plain
        return money if is_marked and not self.columns.currency else None

    @property
    def has_currency(self) -> bool:
        return bool(self.columns.currency or self.symbol_column)

    def create(self, table: Table, view: str = "lines", source: str = "raw") -> None:
        """Define a view of order lines."""
        table.engine.rows("lines", lines=self, view=view, source=source, symbols=numbers.CURRENCY)

    def surveyed(self, table: Table, settings: SourceSettings, of_dates: bool) -> "Lines":
        """The reading with the form of its dates, or of its numbers, decided from every value."""
        if not of_dates:
            found = numbers.survey_notations(table, self.columns.number_columns, settings.decimal)
            return replace(self, notations=found)
        assert self.columns.date
        form = dates.date_form(table, self.columns.date, settings.date_format, is_thorough=True)
        return replace(self, date_form=form)

    def scaled_for(self, largest: float) -> "Lines":
        """The reading with units fine enough for amounts that are all tiny."""
        return replace(
            self, digits=DIGITS + min(200, max(0, -math.floor(math.log10(largest or 1))))
        )


def first_reading(
    table: Table, settings: SourceSettings, columns: OrderColumns, carried: Carried
) -> Lines:
    """The cheapest reading that the first rows allow."""
    condition = read_condition(table, settings)
    date = columns.date
    statuses = [value for column in columns.statuses for value in table.values(column)[:1]]
    has_guests = bool(columns.guest_email) or any(value.startswith("wc-") for value in statuses)
    return Lines(
        columns,
        carried,
        condition,
        ids.id_form(table, columns.customer, of_customers=True, has_guests=has_guests),
        ids.id_form(table, columns.order) if columns.order else IdForm(),
        dates.date_form(table, date, settings.date_format, False) if date else DateForm(),
        numbers.notations_of(table, columns.number_columns, settings.decimal),
        _first_line_only(table, columns, carried, condition),
        _identity(table, columns),
        columns.names_order_total or _has_one_amount_an_order(table, columns),
    )


def _has_one_amount_an_order(table: Table, columns: OrderColumns) -> bool:
    if columns.order is None or columns.amount is None:
        return False
    orders = table.head[columns.order]
    amounts = Counter(compress(orders, table.head[columns.amount]))
    long = [order for order, rows in Counter(orders).items() if order and rows > 1]
    return len(long) > 1 and all(amounts[order] == 1 for order in long)


def _identity(table: Table, columns: OrderColumns) -> tuple[Column, ...]:
    """Not what is compared once parsed, nor what changes between exports, as row numbers do."""

    def tells(column: Column) -> bool:
        concepts = concepts_of(column.name)
        if re.match(r"(unnamed|row|index)(\b|_|id|num)|#$", column.name, re.IGNORECASE):
            return False
        if columns.order:
            return "line" in concepts and not concepts & {"other", "place", "status"}
        return not concepts & {"status", "date", "time"}

    used = columns.used
    return tuple(column for column in table.columns if column not in used and tells(column))


def _first_line_only(
    table: Table, columns: OrderColumns, carried: Carried, condition: Condition | None
) -> tuple[Column, ...]:
    money = columns.amount or columns.price
    if columns.order is None or money is None:
        return ()
    orders = defaultdict(list)
    for row, (order, amount) in enumerate(
        zip(table.head[columns.order], table.head[money], strict=True)
    ):
        if order and amount and not amount.startswith(("-", "(")):
            orders[order].append(row)
    long = [rows for rows in orders.values() if len(rows) > 1]
    of_order = [*columns.statuses, *(flag.column for flag in columns.flags), columns.currency]
    others = [columns.customer, columns.date, carried.market]
    others += [reading.column for reading in condition.readings] if condition else []

    def is_sparse(column: Column) -> bool:
        counts = [sum(bool(table.head[column][row]) for row in rows) for rows in long]
        return max(counts, default=0) == 1 and (column in of_order or counts.count(1) > 1)

    found = [c for c in dict.fromkeys(of_order + others) if c and c != money and is_sparse(c)]
    return tuple(found)
