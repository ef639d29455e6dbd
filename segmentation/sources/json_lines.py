"""JSON Lines, or one JSON array of objects. Nested keys become columns such as customer.id."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from segmentry.errors import InputError
from segmentry.sources import limits
from segmentry.sources.engine import Engine
from segmentry.sources.part import Part


def read_json(engine: Engine, path: Path, name: str) -> Part:
    """Values are read as text, so that DuckDB never guesses at a date."""
    objects, table = engine.new_name(), engine.new_name()
    structure = json.loads(engine.row("json_objects", path=path, table=objects)[0] or "null")
    if not isinstance(structure, dict) or not (leaves := list(_leaves(structure, ()))):
        raise InputError(f"{name} is JSON, but not one object a row. Save it as JSON Lines or CSV.")
    limits.check_columns(name, len(leaves))
    pointers = [
        "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
        for keys, _ in leaves
    ]
    engine.rows("json_cells", objects=objects, table=table, pointers=pointers)
    pointed = frozenset(i for i, (_, kind) in enumerate(leaves) if kind == "DOUBLE")
    return Part(name, table, [".".join(keys) for keys, _ in leaves], "rowid", pointed=pointed)


def _leaves(node: dict[str, Any], above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, kind in node.items():
        if isinstance(kind, dict) and len(above) < 4:
            yield from _leaves(kind, (*above, key))
        else:
            yield (*above, key), kind
