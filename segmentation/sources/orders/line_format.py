"""How a source's cells become order lines: the context of sql/staging/lines.sql."""

import math
import re
from dataclasses import dataclass, replace
from statistics import mode
from typing import Literal

from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.carried import Carried
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.order_columns import OrderColumns
from segmentry.sources.ledger import DIGITS
from segmentry.sources.parsing import numbers
from segmentry.sources.parsing.condition import Condition, read_condition
from segmentry.sources.parsing.date_forms import DateForm, date_form
from segmentry.sources.parsing.ids import IdForm, id_form
from segmentry.sources.parsing.notations import notations_of, survey_notations
from segmentry.sources.parsing.numbers import Notation
from segmentry.sources.parsing.table import Column, Table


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
    identity: tuple[Column, ...]
    """With the order and day, what tells a line from another in an overlapping file."""
    usual: dict[Column, str]
    """The commonest text of the currency and the flags."""
    filled: tuple[Column, ...] = ()
    """Columns that are written on an order's first line only."""
    may_lack_amounts: bool = False
    """Whether an order's amount may stand on its first line only."""
    returns: Literal["unread", "by amount", "by quantity"] = "unread"
    """Which sign holds where only the quantity is below zero. Unread, such a line is a fault."""
    digits: int = DIGITS
    integer: str = "bigint"
    has_large_orders: bool = False

    @property
    def has_status(self) -> bool:
        return bool(self.columns.statuses or self.columns.flags)

    @property
    def has_refunds(self) -> bool:
        """Whether parcels have the column `refunded`."""
        return self.has_status or self.columns.refunded is not None

    @property
    def symbol_column(self) -> Column | None:
        """The column whose currency symbols are all that names the currency."""
        money = self.columns.money
        is_marked = money in self.notations and not self.notations[money].is_plain
        return money if is_marked and not self.columns.currency else None

    @property
    def has_currency(self) -> bool:
        return bool(self.columns.currency or self.symbol_column)

    @property
    def decimal(self) -> str:
        """The SQL type that holds a whole number of units."""
        return "decimal(38, 0)" if self.has_large_orders or self.digits > 17 else "decimal(18, 0)"

    def create(self, table: Table, view: str = "lines", source: str = "raw") -> None:
        """Define a view of order lines."""
        table.engine.rows(
            "staging/lines", lines=self, view=view, source=source, symbols=numbers.CURRENCY
        )

    def with_all_dates(self, table: Table, told: str | None) -> "Lines":
        """The reading with the form of its dates decided from every value."""
        assert self.columns.date
        return replace(self, date_form=date_form(table, self.columns.date, told, is_thorough=True))

    def with_all_numbers(self, table: Table, mark: str | None) -> "Lines":
        """The reading with the form and the sign of its numbers decided from every value."""
        found = replace(self, notations=survey_notations(table, self.columns.number_columns, mark))
        if not self.columns.sign:
            return found
        is_signed = table.engine.row("probes/is_signed", lines=found)[0]
        return replace(found, returns="by amount" if is_signed else "by quantity")

    def with_first_lines(self, table: Table, source: str) -> tuple["Lines", int]:
        """The reading that spreads what stands once an order, and how many orders showed that."""
        columns = self.columns
        if columns.order is None:
            return self, 0
        of_order = [*columns.statuses, *(flag.column for flag in columns.flags), columns.currency]
        others = [columns.customer, columns.date, self.carried.market]
        others += [reading.column for reading in self.condition.readings] if self.condition else []
        single = [part for c in of_order + others if c for part in c.parts or [c]]
        tried = [column for column in dict.fromkeys(single) if column != columns.money]
        orders, with_one_amount, *counts = table.engine.row(
            "probes/first_line_only",
            source=source,
            order=columns.order,
            money=columns.money,
            columns=tried,
        )
        filled = tuple(
            column
            for column, (most, once) in zip(tried, counts, strict=True)
            if most == 1 and (column in of_order or once > 1)
        )
        may_lack = columns.names_order_total or bool(
            columns.amount and 1 < orders == with_one_amount
        )
        return replace(self, filled=filled, may_lack_amounts=may_lack), orders

    def scaled_for(self, largest: float) -> "Lines":
        """The reading with units fine enough for amounts that are all tiny."""
        finer = min(22, max(0, -math.floor(math.log10(largest or 1))))
        return replace(self, digits=DIGITS + finer)


def first_reading(
    table: Table, settings: SourceSettings, columns: OrderColumns, carried: Carried
) -> Lines:
    """The cheapest reading that the first rows allow."""
    date = columns.date
    statuses = [value for column in columns.statuses for value in table.values(column)[:1]]
    is_woocommerce = bool(columns.guest_email) or any(value.startswith("wc-") for value in statuses)
    repetitive = [columns.currency, *(flag.column for flag in columns.flags)]
    return Lines(
        columns,
        carried,
        read_condition(table, settings),
        id_form(table, columns.customer, guests=("0",) if is_woocommerce else ()),
        id_form(table, columns.order) if columns.order else IdForm(),
        date_form(table, date, settings.date_format, False) if date else DateForm(),
        notations_of(table, columns.number_columns, settings.decimal),
        _identity(table, columns),
        {c: mode(table.head[c]) for c in repetitive if c and c.kind == "text"},
        returns="unread" if columns.sign else "by amount",
    )


def _identity(table: Table, columns: OrderColumns) -> tuple[Column, ...]:
    """Not what is compared once parsed, nor what changes between exports, as row numbers do."""

    def tells(column: Column) -> bool:
        concepts = concepts_of(column.name)
        if re.match(r"(unnamed|row|index)(\b|_|id|num)|#$", column.name, re.IGNORECASE):
            return False
        if columns.order:
            return "line" in concepts and not concepts & {"other", "place", "status"}
        return not concepts & {"status", "date", "time"}

    used = [column for column in columns.used if column != columns.sign or columns.quantity]
    return tuple(column for column in table.columns if column not in used and tells(column))
