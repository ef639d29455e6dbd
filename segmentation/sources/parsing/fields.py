"""The columns of each file, sheet or table of a source, with their names and types."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from segmentry.errors import InputError
from segmentry.sources import limits
from segmentry.sources.engine import Engine
from segmentry.sources.readers.part import Part
from segmentry.sources.words import listed, name_key

Kind = Literal["text", "integer", "float", "time"]


@dataclass(frozen=True)
class Field:
    """A column of one part."""

    name: str
    path: tuple[str, ...]
    type: str
    is_pointed: bool
    zone: str | None = None

    @property
    def kind(self) -> Kind:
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


def _of_part(engine: Engine, part: Part) -> list[Field]:
    described = engine.db.sql(f"from {part.relation}")
    limits.check_columns(part.name, len(described.columns))
    found = []
    for position, (own, kind) in enumerate(zip(described.columns, described.types, strict=True)):
        if part.header is not None and position >= len(part.header):
            break
        if part.shape and position in part.shape.spare + part.shape.beside:
            continue
        name = " ".join((own if part.header is None else part.header[position]).split())
        name = name or f"Unnamed: {position}"
        found += _leaves(name, (own,), kind, position in part.pointed)
    if any(field.type == "timestamp with time zone" for field in found):
        zones = part.zones()
        found = [replace(field, zone=zones.get(field.name)) for field in found]
    seen: Counter[str] = Counter()
    for position, field in enumerate(found):
        seen[field.name] += 1
        if seen[field.name] > 1:
            found[position] = replace(field, name=f"{field.name} #{seen[field.name]}")
    return found


def _leaves(name: str, path: tuple[str, ...], kind: Any, is_pointed: bool) -> list[Field]:
    if kind.id != "struct":
        exact = str(kind).lower() if kind.id == "decimal" else kind.id
        return [Field(name, path, exact, is_pointed)]
    return [
        leaf
        for key, inner in kind.children
        for leaf in _leaves(f"{name}.{key}", (*path, key), inner, is_pointed)
    ]
