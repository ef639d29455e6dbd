"""JSON Lines, or one JSON array of objects. Nested keys become columns such as customer.id."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from segmentry.errors import InputError
from segmentry.sources import limits
from segmentry.sources.engine import Engine
from segmentry.sources.readers.part import Part


def read_json(engine: Engine, path: Path, name: str) -> Part:
    """Values are read as text, so that DuckDB never guesses at a date."""
    objects = engine.new_name()
    is_lines = _has_an_object_a_line(path)
    found = engine.row("staging/json_objects", path=path, table=objects, is_lines=is_lines)
    structure = json.loads(found[0] or "null")
    if isinstance(structure, dict) and found[1] == 1 and (key := _wrapper(structure)):
        structure = structure[key][0]
        engine.rows("staging/json_unwrap", table=objects, pointer=_pointer((key,)))
        is_lines = False
    part = objects_as_part(engine, name, objects, structure)
    return replace(part, line_of=partial(_line_of, path)) if is_lines else part


def objects_as_part(
    engine: Engine, name: str, objects: str, structure: object, with_parent: bool = False
) -> Part:
    """A table of JSON objects, with a column for each key. Its `parent` may follow as the last."""
    if not isinstance(structure, dict) or not (leaves := list(_leaves(structure, ()))):
        raise InputError(f"{name} is JSON, but not one object a row. Save it as JSON Lines or CSV.")
    limits.check_columns(name, len(leaves))
    table, pointers = engine.new_name(), [_pointer(keys) for keys, _ in leaves]
    engine.rows(
        "staging/json_cells",
        objects=objects,
        table=table,
        pointers=pointers,
        with_parent=with_parent,
    )
    with_decimal_point = frozenset(i for i, (_, kind) in enumerate(leaves) if kind == "DOUBLE")
    header = [".".join(keys) for keys, _ in leaves] + ["parent row"] * with_parent
    return Part(
        name, table, header, "rowid", with_decimal_point=with_decimal_point, is_broken="is_broken"
    )


def _has_an_object_a_line(path: Path) -> bool:
    """Judged on the first line that is not empty or a comment."""
    with path.open("rb") as source:
        lines = (line.strip() for line in iter(partial(source.readline, limits.LINE_BYTES), b""))
        first = next((line for line in lines if line[:1] not in b"`/#"), b"")
    return first.startswith(b"{") and first.endswith(b"}")


def _line_of(path: Path, row: int) -> int:
    """DuckDB skips blank lines."""
    with path.open("rb") as source:
        filled = (number for number, line in enumerate(source, start=1) if not line.isspace())
        return next(islice(filled, row, None), row + 1)


def _wrapper(structure: dict[str, Any]) -> str | None:
    """The key of the one list of objects, as an API's answer has it: {"orders": [...]}."""
    keys = [
        k for k, kind in structure.items() if isinstance(kind, list) and isinstance(kind[0], dict)
    ]
    return keys[0] if len(keys) == 1 else None


def _pointer(keys: tuple[str, ...]) -> str:
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)


def _leaves(node: dict[str, Any], above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, kind in node.items():
        if isinstance(kind, dict) and len(above) < 4:
            yield from _leaves(kind, (*above, key))
        else:
            yield (*above, key), kind
