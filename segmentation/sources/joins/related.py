"""Choosing among the tables of a database by their names: the orders, and those around them."""

from collections.abc import Sequence

from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.ranks import rank
from segmentry.sources.joins.names import Heading, is_key_of, key_names

_STEPS = 3
"""From a line to its product, the product's category, and that one's own."""


def orders_among(tables: Sequence[Heading]) -> Heading | None:
    """The table of orders, if there is no doubt which it is."""
    found = [table for table in tables if table.holds_orders]
    titled = [table for table in found if table.is_titled_orders]
    return (titled or found)[0] if len(titled or found) == 1 else None


def related_to(orders: Heading, tables: Sequence[Heading]) -> list[Heading]:
    """The orders' lines and customers, and the tables that describe what was bought."""
    others = [table for table in tables if table != orders]
    lines = [
        table
        for table in others
        if table.holds_lines and "line" in concepts_of(" ".join(table.words))
        if any(rank("order", right) for _, right in key_names(orders, table))
    ]
    lines = lines if len(lines) == 1 else []
    customers = [t for t in others if any(rank("customer", key) for key in _keys(orders, t))]
    found, last = [*lines, *customers], lines or [orders] * orders.holds_lines
    for _ in range(_STEPS):
        last = [t for t in others if t not in found and any(_keys(near, t) for near in last)]
        found += last
    return found


def _keys(table: Heading, other: Heading) -> list[str]:
    """The columns of a table that refer to another."""
    return [left for left, _ in key_names(table, other) if is_key_of(left, other)]
