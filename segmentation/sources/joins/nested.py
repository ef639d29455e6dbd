"""Orders that carry their lines as a list of objects, as JSON and Parquet exports do."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.joins.keys import JoinKey
from segmentry.sources.joins.names import Heading
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.readers.json_lines import objects_as_part

_NOT_GOODS = {"other", "refund", "payment", "discount"}
"""Lists such as shipping_lines and refunds have amounts and quantities too."""


def list_of_lines(orders: Table) -> Column | None:
    """The one column whose cells list what was bought."""
    found = [
        column
        for column in orders.columns
        if column.kind == "text" and not concepts_of(column.name) & _NOT_GOODS
        if any(re.match(r'\[\s*\{\s*"', cell) for cell in orders.head[column][:200])
        if _lists_goods(orders, column)
    ]
    named = [column for column in found if {"items", "lines"} & set(words_of(column.name))]
    return (named or found)[0] if len(named or found) == 1 else None


def unnest(orders: Table, column: Column) -> tuple[Table, JoinKey]:
    """The lines as a table of their own, and the key that ties each to its order's row."""
    orders.load()
    engine, objects = orders.engine, orders.engine.new_name()
    (structure,) = engine.row("joins/nested_objects", table=objects, column=column)
    name = f"{orders.name}, table {column.name}"
    part = objects_as_part(engine, name, objects, json.loads(structure), with_parent=True)
    lines = Table(engine, name, [part], is_source=False)
    parent = lines.all_columns[-1]
    return lines, JoinKey(replace(column, ref="_line"), parent, "_line", parent.ref, repeats=1)


def _lists_goods(orders: Table, column: Column) -> bool:
    keys: set[str] = set()
    for cell in orders.head[column][:200]:
        with suppress(ValueError, TypeError):
            keys.update(key for item in json.loads(cell) if isinstance(item, dict) for key in item)
    heading = Heading("", list(keys))
    is_named = bool({"items", "lines"} & set(words_of(column.name)))
    return heading.holds_lines or (is_named and heading.has("amount", "price"))
