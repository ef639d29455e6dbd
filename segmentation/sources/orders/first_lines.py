"""Exports that write an order's own fields once, on the first of its lines."""

from dataclasses import dataclass

from segmentry.sources.columns.carried import Carried
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.order_columns import OrderColumns
from segmentry.sources.columns.roles import share_of
from segmentry.sources.parsing.condition import Condition
from segmentry.sources.parsing.numbers import is_number
from segmentry.sources.parsing.table import Column, Table


@dataclass(frozen=True)
class FirstLines:
    """What a line takes from the first line of its order."""

    filled: tuple[Column, ...] = ()
    """The columns that only the first line fills."""
    may_lack_amounts: bool = False
    """Whether the amount is the order's, so that the other lines have none."""
    blank: tuple[Column, ...] = ()
    """Where even the order id stands once: a row with these empty continues the one above..."""
    items: tuple[Column, ...] = ()
    """...if it fills one of these. A subtotal does not."""
    orders: int = 0
    """The number of orders with several lines that all this was judged on."""


def find_first_lines(
    table: Table, columns: OrderColumns, carried: Carried, condition: Condition | None, source: str
) -> FirstLines:
    """Judged on `head` or on `raw`. Lines are joined by their order id, or else by their place."""
    if found := _by_place(table, columns, source):
        return found
    if columns.order is None:
        return FirstLines()
    of_order = [*columns.statuses, *(flag.column for flag in columns.flags), columns.currency]
    others = [columns.customer, columns.date, carried.market]
    others += [reading.column for reading in condition.readings] if condition else []
    tried = [column for column in _single(of_order + others) if column not in _money(columns)]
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
    may_lack = columns.names_order_total or bool(columns.amount and 1 < orders == with_one_amount)
    return FirstLines(filled, may_lack, orders=orders)


def _by_place(table: Table, columns: OrderColumns, source: str) -> FirstLines | None:
    """Rows that lack order, customer and date at once, but name an item, continue an order.

    The second sign is that no order id is on two rows, as it would be if lines repeated it.
    """
    blank = _single([columns.order, columns.customer, columns.date])
    money = _money(columns)
    free = [c for c in table.columns if c not in blank and c not in money]
    named = [c for c in free if concepts_of(c.name) & {"line", "items"}]
    items = [c for c in named if not concepts_of(c.name) & {"quantity", "money", "total"}]
    items = items or _single([columns.price]) or [c for c in free if _names_things(table, c)]
    if len(blank) < 2 or not items:
        return None
    if source == "head" and not any(
        not any(cells) for cells in zip(*(table.head.get(c, ()) for c in blank), strict=False)
    ):
        return None
    others = [c for c in table.columns if c not in money]
    rows, repeated_ids, *filled = table.engine.row(
        "probes/continued_rows",
        source=source,
        blank=blank,
        items=items,
        order=columns.order,
        columns=others,
    )
    if rows < 2 or repeated_ids > rows / 10:
        return None
    table.load()
    empty = tuple(column for column, count in zip(others, filled, strict=True) if not count)
    return FirstLines(empty, bool(columns.amount), tuple(blank), tuple(items), rows)


def _names_things(table: Table, column: Column) -> bool:
    """Whether nearly every row has words in a column."""
    cells = table.head[column]
    return share_of(cells, lambda cell: cell and not is_number(cell)) > 0.95


def _money(columns: OrderColumns) -> list[Column]:
    return _single([columns.amount, columns.quantity, columns.price, columns.refunded])


def _single(columns: list[Column | None]) -> list[Column]:
    """The columns of the source behind those given, which may be joined or computed."""
    return list(dict.fromkeys(part for c in columns if c for part in c.parts or [c]))
