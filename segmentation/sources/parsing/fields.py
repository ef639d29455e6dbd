"""The columns of each file, sheet or table of a source, with their names and types."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, cast

import pyarrow as pa
from duckdb.sqltypes import DuckDBPyType

from segmentry.errors import InputError
from segmentry.sources import limits
from segmentry.sources.engine import Engine
from segmentry.sources.readers.part import Part
from segmentry.sources.words import listed, name_key

Kind = Literal["text", "integer", "float", "time"]
_UNITS = ("s", "ms", "us", "ns")


@dataclass(frozen=True)
class Field:
    """A column of one part."""

    name: str
    path: tuple[str, ...]
    type: str
    has_decimal_point: bool
    zone: str | None = None
    ticks_a_day: int | None = None
    """For a duration that is stored as a whole number."""

    @property
    def kind(self) -> Kind:
        if self.type == "interval" or self.ticks_a_day:
            return "float"  # In days.
        if self.type.startswith(("timestamp", "date")):
            return "time"
        if self.type.endswith(("int", "integer")) or self.type.endswith(",0)"):
            return "integer"
        return "float" if self.type.startswith(("float", "double", "decimal")) else "text"


def fields_of(engine: Engine, parts: Sequence[Part]) -> list[list[Field]]:
    """Each part's fields in the order of the first part's."""
    fields = [_of_part(engine, part) for part in parts]
    wanted = {name_key(field.name): field.name for field in fields[0]}
    for position, own in enumerate(fields):
        if [field.name for field in own] == [field.name for field in fields[0]]:
            continue
        has = {name_key(field.name): field for field in own}
        odd = [wanted.get(key) or has[key].name for key in sorted(has.keys() ^ wanted.keys())]
        if odd or not len(own) == len(has) == len(fields[0]):
            raise InputError(
                f"{parts[0].name} and {parts[position].name} do not have the same "
                f"columns: only one has {listed(odd)}. Pass files of one export."
            )
        fields[position] = [has[key] for key in wanted]
    return fields


def names_of(engine: Engine, part: Part) -> list[str]:
    """The names of a part's columns."""
    return [field.name for field in _of_part(engine, part)]


def _of_part(engine: Engine, part: Part) -> list[Field]:
    described = engine.db.sql(f"from {part.relation}")
    limits.check_columns(part.name, len(part.header or described.columns))
    found = []
    for position, (own, kind) in enumerate(zip(described.columns, described.types, strict=True)):
        if part.header is not None and position >= len(part.header):
            break
        if own == part.row or (part.shape and position in part.shape.spare + part.shape.beside):
            continue
        name = " ".join((own if part.header is None else part.header[position]).split())
        name = name or f"Unnamed: {position}"
        found += _leaves(name, (own,), kind, position in part.with_decimal_point)
    found = [_as_written(field, part.arrow_types.get(field.name)) for field in found]
    seen: Counter[str] = Counter()
    for position, field in enumerate(found):
        seen[field.name] += 1
        if seen[field.name] > 1:
            found[position] = replace(field, name=f"{field.name} #{seen[field.name]}")
    return found


def _as_written(field: Field, written: pa.DataType | None) -> Field:
    """The field with what DuckDB drops of its Arrow type: a named zone, or a duration's unit."""
    if written is None:
        return field
    if pa.types.is_duration(written) and field.kind == "integer":
        return replace(field, ticks_a_day=86_400 * 1000 ** _UNITS.index(written.unit))
    zone = getattr(written, "tz", None) or ""
    return replace(field, zone=zone) if "/" in zone else field


def _leaves(
    name: str, path: tuple[str, ...], kind: DuckDBPyType, has_decimal_point: bool
) -> list[Field]:
    if kind.id != "struct":
        exact = str(kind).lower() if kind.id == "decimal" else kind.id
        return [Field(name, path, exact, has_decimal_point)]
    return [
        leaf
        for key, inner in kind.children
        for leaf in _leaves(
            f"{name}.{key}", (*path, key), cast("DuckDBPyType", inner), has_decimal_point
        )
    ]
