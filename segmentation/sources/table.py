"""The parts of a source as one view, `raw`, and its first rows as the table `head`.

Their columns are `_c0`, `_c1`..., so that no name of the user's can clash with one of ours, then
`_line` (the part and the row in it) and `_aside` (why a row holds no data, or null).
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal

import duckdb

from segmentry.errors import InputError
from segmentry.sources import layout, limits
from segmentry.sources.engine import Engine
from segmentry.sources.footers import mark_footers
from segmentry.sources.part import Part
from segmentry.sources.reasons import Reason
from segmentry.sources.words import listed, match_name, name_key

Kind = Literal["text", "integer", "float", "time"]

_HEAD_ROWS = 2_000
PART_BITS = 40
_MISSING = {"", "na", "null", "nan", "none", "\\n"}


@dataclass(frozen=True)
class Column:
    """A column of `raw`."""

    name: str
    ref: str
    kind: Kind
    is_pointed: bool = False
    type: str | None = None
    """The SQL type that a typed source gave it, if it holds numbers, booleans or times."""


@dataclass(frozen=True)
class _Field:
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


class Table:
    """A source's rows, whatever their format."""

    def __init__(self, engine: Engine, name: str, parts: Sequence[Part]) -> None:
        self.engine, self.parts = engine, list(parts)
        self.name = parts[0].name if len(parts) == 1 else name
        self.columns: list[Column] = []
        self._tidied: set[str] = set()
        try:
            self._open()
        except duckdb.InvalidInputException:
            if not self.load():
                raise
        engine.recover = self.load

    @property
    def is_streamed(self) -> bool:
        """Whether some rows have no number, and have not been checked for totals and blanks."""
        return any(part.load for part in self.parts)

    def load(self) -> bool:
        """Stop streaming. False if nothing was streamed."""
        if not self.is_streamed:
            return False
        self.engine.recover = lambda: False
        self.parts = [part.load() if part.load else part for part in self.parts]
        self._open()
        return True

    def column(self, name: str, option: str) -> Column:
        """The column that an option names."""
        columns = {column.name: column for column in self.columns}
        return columns[match_name(name, list(columns), option, self.name)]

    def values(self, column: Column) -> list[str]:
        """A column's first values as text, without blanks. Empty only if the column is."""
        if column not in self._values:
            found = [cell for cell in self.head[column] if cell.lower() not in _MISSING]
            if len(found) < 20 and not self.is_all_in_head:
                found = [row[0] for row in self.engine.rows("first_values", column=column)]
            self._values[column] = found
        return self._values[column]

    def head_by_part(self, column: Column) -> list[list[str]]:
        """A column's first cells in each part."""
        cells = groupby(zip(self._head_parts, self.head[column], strict=True), key=itemgetter(0))
        return [[cell for _, cell in part] for _, part in cells]

    def example(self, column: Column) -> str:
        """A column's first value in brackets, for a message."""
        return "".join(f" ({value[:40]})" for value in self.values(column)[:1] if "@" not in value)

    def place(self, line: int) -> tuple[str, int]:
        """The file and line that a `_line` stands for."""
        part = self.parts[line >> PART_BITS]
        return part.name, part.line_of(line % 2**PART_BITS)

    def _open(self) -> None:
        fields = [self._fields(part) for part in self.parts]
        fields = self._aligned(fields)
        self.columns = [_column(i, same) for i, same in enumerate(zip(*fields, strict=True))]
        for part, own in zip(self.parts, fields, strict=True):
            if part.shape and part.row and part.relation not in self._tidied:
                self._tidied.add(part.relation)
                self.engine.rows("tidy", part=part, blank=layout.BLANK)
                mark_footers(self.engine, part, [field.path[0] for field in own])
        each = max(_HEAD_ROWS // len(self.parts), 20)
        view = {"parts": self.parts, "fields": fields, "columns": self.columns, "bits": PART_BITS}
        self.engine.rows("raw", **view, limit=None)
        self.engine.rows("raw", **view, limit=each)
        rows = self.engine.rows("head", columns=self.columns)
        self.is_all_in_head = all(
            n < each for n in Counter(row[0] >> PART_BITS for row in rows).values()
        )
        cells = list(zip(*(row[2:] for row in rows if not row[1]), strict=True))
        if not rows or (not cells and all(row[1] != Reason.SLIPPED for row in rows)):
            raise InputError(f"{self.name} has no rows of data.")
        if not cells:
            raise InputError(
                f"{self.name}: no row has as many values as the header has names. If amounts or "
                "texts hold the separator, they need quotes: export the file again."
            )
        self.head: dict[Column, Sequence[str]] = dict(zip(self.columns, cells, strict=True))
        self._head_parts = [row[0] >> PART_BITS for row in rows if not row[1]]
        self._values: dict[Column, list[str]] = {}

    def _fields(self, part: Part) -> list[_Field]:
        described = self.engine.db.sql(f"from {part.relation}")
        limits.check_columns(part.name, len(described.columns))
        found = []
        for position, (own, kind) in enumerate(
            zip(described.columns, described.types, strict=True)
        ):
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

    def _aligned(self, fields: list[list[_Field]]) -> list[list[_Field]]:
        """Each part's fields in the order of the first part's."""
        wanted = {name_key(field.name): field.name for field in fields[0]}
        for position, own in enumerate(fields):
            if [field.name for field in own] == [field.name for field in fields[0]]:
                continue
            has = {name_key(field.name): field for field in own}
            odd = [wanted.get(key) or has[key].name for key in sorted(has.keys() ^ wanted.keys())]
            if odd or not len(own) == len(has) == len(fields[0]):
                raise InputError(
                    f"{self.parts[0].name} and {self.parts[position].name} do not have the same "
                    f"columns: only one has {listed(odd)}. Pass files of one export."
                )
            fields[position] = [has[key] for key in wanted]
        return fields


def _leaves(name: str, path: tuple[str, ...], kind: Any, is_pointed: bool) -> list[_Field]:
    if kind.id != "struct":
        exact = str(kind).lower() if kind.id == "decimal" else kind.id
        return [_Field(name, path, exact, is_pointed)]
    return [
        leaf
        for key, inner in kind.children
        for leaf in _leaves(f"{name}.{key}", (*path, key), inner, is_pointed)
    ]


def _column(position: int, fields: Sequence[_Field]) -> Column:
    """Parts that disagree on a column's type meet as text."""
    kinds = {field.kind for field in fields}
    kind: Kind = (
        "float" if kinds == {"integer", "float"} else kinds.pop() if len(kinds) == 1 else "text"
    )
    is_pointed = all(field.is_pointed or field.kind in ("integer", "float") for field in fields)
    types = {field.type for field in fields}
    own = types.pop() if len(types) == 1 else ""
    shared = {"integer": "bigint", "float": "double", "time": "timestamp"}.get(kind)
    is_kept = own in ("boolean", "date", "ubigint", "hugeint") or own.startswith("decimal")
    return Column(fields[0].name, f"_c{position}", kind, is_pointed, own if is_kept else shared)
