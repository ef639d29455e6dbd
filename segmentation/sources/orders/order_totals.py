"""Whether an amount is a line's own, or its order's total repeated. Decided once a source."""

from collections.abc import Callable
from typing import NamedTuple

from segmentry.errors import InputError
from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.order_columns import OrderColumns


class Tally(NamedTuple):
    """Counts of orders. Those with both purchase and refund lines are neither of the last two."""

    orders: int
    extra_rows: int
    """The rows of the constant orders, after the first of each."""
    constant: int
    """Orders of several lines that all have one amount."""
    varied: int


def may_repeat(columns: OrderColumns, first_rows: Tally) -> bool:
    """Whether it takes every order to rule out repeated totals."""
    if columns.amount is None or concepts_of(columns.amount.name) & {"line", "unit"}:
        return False
    return first_rows.varied < max(1, first_rows.constant / 2)


def repeats(
    source: str, columns: OrderColumns, tally: Tally, duplicates: Callable[[], int]
) -> bool:
    """Whether order totals are repeated. If the amounts leave it open, the source is refused."""
    assert columns.amount
    name, several = columns.amount.name, tally.constant + tally.varied
    if not tally.constant:
        return False
    if tally.varied:
        least, share = (5, 0.8) if columns.names_order_total else (20, 0.95)
        if several < least or tally.constant < share * several:
            return False
    elif columns.names_order_total and (
        concepts_of(name) & {"order", "invoice"} or "grand" in words_of(name)
    ):
        return bool(columns.order) or tally.constant > 1
    elif tally.constant < (2 if columns.order else 5):
        return False  # Somebody bought a few things at one price.
    elif columns.names_order_total:
        return True
    elif tally.constant < tally.orders / 10 and duplicates() >= tally.extra_rows:
        return False  # One row an order, and some exported twice.
    raise InputError(
        f'{source}: "{name}" is the same on every line in {tally.constant:,} of the {several:,} '
        "orders with several lines. If it is the order's total, pass --amount-per order. "
        "If it is each line's own amount, pass --amount-per line."
    )
