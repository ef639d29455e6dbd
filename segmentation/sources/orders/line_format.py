"""How a source's cells become order lines: the context of sql/staging/parsed_lines.sql."""

import math
from dataclasses import dataclass, replace
from statistics import mode
from typing import Literal

from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.carried import Carried
from segmentry.sources.columns.order_columns import OrderColumns
from segmentry.sources.columns.roles import share_of
from segmentry.sources.columns.status_columns import Flag
from segmentry.sources.orders.discounts import Discount, find_discount
from segmentry.sources.orders.first_lines import FirstLines, find_first_lines
from segmentry.sources.orders.statuses import SEPARATOR
from segmentry.sources.parsing import dates, numbers
from segmentry.sources.parsing.condition import Condition, read_condition
from segmentry.sources.parsing.date_forms import DateForm, date_form
from segmentry.sources.parsing.ids import IdForm, id_form
from segmentry.sources.parsing.notations import notations_of, survey_notations
from segmentry.sources.parsing.numbers import Notation
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.reconciliation import DIGITS

_TINY_AMOUNT = 0.01
_MOST_DIGITS = 30


@dataclass(frozen=True)
class LineFormat:
    """Everything that parsing a row takes."""

    columns: OrderColumns
    carried: Carried
    condition: Condition | None
    customer_form: IdForm
    order_form: IdForm
    date_form: DateForm
    notations: dict[Column, Notation]
    usual: dict[Column, str]
    """The commonest text of the currency and the flags, which is parsed only once."""
    cancellation: Flag | None
    """The flag whose cells are the dates of cancellations."""
    discount: Discount | None
    first_lines: FirstLines
    returns: Literal["unread", "by amount", "by quantity"] = "unread"
    """Which sign holds where only the quantity is below zero. Unread, such a line is a fault."""
    digits: int = DIGITS
    """Money is kept in whole units of 10 ** -digits."""
    integer: Literal["bigint", "hugeint"] = "bigint"

    @property
    def has_status(self) -> bool:
        return bool(self.columns.statuses or self.columns.flags)

    @property
    def has_refunds(self) -> bool:
        """Whether lines have the column `refunded`."""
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

    def define(self, table: Table, source: str = "raw") -> None:
        """Define the view `parsed_lines` over `raw`, or over the first rows in `head`."""
        table.engine.rows(
            "staging/parsed_lines",
            format=self,
            source=source,
            symbols=numbers.CURRENCY,
            separator=SEPARATOR,
        )


def format_of_first_rows(
    table: Table, settings: SourceSettings, columns: OrderColumns, carried: Carried
) -> LineFormat:
    """The cheapest format that the first rows allow. A later row that breaks it is unreadable."""
    if columns.date is None:
        table.load()  # Each row may then be an order, which only its number tells from others.
    statuses = [value for column in columns.statuses for value in table.values(column)[:1]]
    is_woocommerce = any(value.startswith("wc-") for value in statuses)
    guests = ("0",) if columns.guest_email or is_woocommerce else ()
    repetitive = [columns.currency, *(flag.column for flag in columns.flags)]
    condition = read_condition(table, settings)
    notations = notations_of(table, columns.number_columns, settings.decimal)
    found = LineFormat(
        columns,
        carried,
        condition,
        id_form(table, columns.customer, guests),
        id_form(table, columns.order) if columns.order else IdForm(),
        date_form(table, columns.date, settings.date_format, False) if columns.date else DateForm(),
        notations,
        {c: mode(table.head[c]) for c in repetitive if c in table.head and c and c.kind == "text"},
        next((flag for flag in columns.flags if _is_dated_cancellation(table, flag)), None),
        find_discount(table, settings, columns),
        find_first_lines(table, columns, carried, condition, "head"),
        returns="unread" if columns.sign else "by amount",
    )
    return _with_fine_units(table, found)


def with_all_dates(table: Table, format: LineFormat, told: str | None) -> LineFormat:
    """The format with the form of its dates decided from every value."""
    assert format.columns.date
    return replace(format, date_form=date_form(table, format.columns.date, told, is_thorough=True))


def with_all_numbers(table: Table, format: LineFormat, mark: str | None) -> LineFormat:
    """The format with the form and the sign of its numbers decided from every value."""
    found = replace(format, notations=survey_notations(table, format.columns.number_columns, mark))
    if not format.columns.sign:
        return found
    is_signed = table.engine.row("probes/is_signed", format=found)[0]
    return replace(found, returns="by amount" if is_signed else "by quantity")


def _is_dated_cancellation(table: Table, flag: Flag) -> bool:
    if flag.status != "cancelled" or flag.values or flag.column.parts:
        return False
    return flag.column.kind == "time" or share_of(table.values(flag.column), dates.is_date) > 0.5


def _with_fine_units(table: Table, format: LineFormat) -> LineFormat:
    """Amounts that are all tiny, as in bitcoin, get smaller units."""
    for source in ("head", "raw"):
        format.define(table, source)
        largest = table.engine.row("probes/largest_amount")[0] or 0
        if largest >= _TINY_AMOUNT:
            return format
    finer = -math.floor(math.log10(largest or 1))
    return replace(format, digits=min(DIGITS + finer, _MOST_DIGITS))
