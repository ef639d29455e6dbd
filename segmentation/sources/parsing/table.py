"""The parts of a source as one view, `raw`, and its first rows as the table `head`.

Their columns are `_c0`, `_c1`..., so that no name of the user's can clash with one of ours, then
`_line` (the part and the row in it) and `_aside` (why a row holds no data, or null).
Streamed rows have their number only in `numbered_raw`, which is slow to read.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from segmentry.errors import InputError
from segmentry.sources.engine import Engine
from segmentry.sources.parsing.fields import Field, Kind, fields_of
from segmentry.sources.parsing.missing import define_missing, is_missing
from segmentry.sources.parsing.non_data_rows import RowPatterns, mark_non_data_rows
from segmentry.sources.readers.part import ROW_BITS, Part
from segmentry.sources.reasons import Reason
from segmentry.sources.words import match_name

_HEAD_ROWS = 2_000
_HEAD_CELLS = 60_000


@dataclass(frozen=True)
class Column:
    """A column of `raw`."""

    name: str
    ref: str
    kind: Kind
    is_pointed: bool = False
    type: str | None = None
    """The SQL type that a typed source gave it, if it holds numbers, booleans or times."""
    parts: tuple["Column", ...] = ()
    """The columns that it joins, if `ref` is an expression."""


class Table:
    """A source's rows, whatever their format."""

    def __init__(self, engine: Engine, name: str, parts: Sequence[Part]) -> None:
        self.engine, self.parts = engine, list(parts)
        self.name = parts[0].name if len(parts) == 1 else name
        self.columns: list[Column] = []
        self.raw = "raw"
        self.notes: list[str] = []
        """Sentences on how the source was put together and its columns were read."""
        self._tidied: set[str] = set()
        define_missing(engine)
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
            found = [cell for cell in self.head.get(column, ()) if not is_missing(cell)]
            if column.parts or (len(found) < 20 and not self.is_all_in_head):
                found = [row[0] for row in self.engine.rows("probes/first_values", column=column)]
            self._values[column] = found
        return self._values[column]

    def tally(self, column: Column) -> dict[str, int]:
        """The commonest values of a column in all rows, and how often each occurs."""
        if self.is_all_in_head:
            return Counter(self.values(column))
        if column not in self._tallies:
            self._tallies[column] = dict(self.engine.rows("probes/value_counts", column=column))
        return self._tallies[column]

    def example(self, column: Column) -> str:
        """A column's first value in brackets, for a message."""
        return "".join(f" ({value[:40]})" for value in self.values(column)[:1] if "@" not in value)

    def place(self, line: int) -> tuple[str, int]:
        """The file and line that a `_line` stands for."""
        part = self.parts[line >> ROW_BITS]
        return part.name, part.line_of(line % 2**ROW_BITS)

    def _open(self) -> None:
        fields = fields_of(self.engine, self.parts)
        self.columns = [_column(i, same) for i, same in enumerate(zip(*fields, strict=True))]
        for part, own in zip(self.parts, fields, strict=True):
            if part.shape and part.row and part.relation not in self._tidied:
                self._tidied.add(part.relation)
                mark_non_data_rows(self.engine, part, [field.path[0] for field in own])
        each = max(min(_HEAD_ROWS, _HEAD_CELLS // len(self.columns)) // len(self.parts), 20)
        view = {
            "parts": self.parts,
            "fields": fields,
            "columns": self.columns,
            "patterns": RowPatterns(),
        }
        self.engine.rows("staging/raw", **view, name="raw", limit=None)
        self.engine.rows("staging/raw", **view, name="head", limit=each)
        if self.is_streamed:
            self.engine.rows("staging/raw", **view, name="numbered_raw", limit=None)
        rows = self.engine.rows("probes/head", columns=self.columns)
        self.is_all_in_head = all(
            n < each for n in Counter(row[0] >> ROW_BITS for row in rows).values()
        )
        data = zip(*(row[2:] for row in rows if not row[1]), strict=True)
        cells = [[(cell or "").strip() for cell in column] for column in data]
        if not rows or (not cells and all(row[1] != Reason.SLIPPED for row in rows)):
            raise InputError(f"{self.name} has no rows of data.")
        if not cells:
            raise InputError(
                f"{self.name}: no row has as many values as the header has names. If amounts or "
                "texts hold the separator, they need quotes: export the file again."
            )
        self.head: dict[Column, Sequence[str]] = dict(zip(self.columns, cells, strict=True))
        self._values: dict[Column, list[str]] = {}
        self._tallies: dict[Column, dict[str, int]] = {}


def _column(position: int, fields: Sequence[Field]) -> Column:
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
