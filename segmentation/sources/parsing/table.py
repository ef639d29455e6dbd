"""The parts of a source as one view, `raw`, and its first rows as the table `head`.

Their columns are `_c0`, `_c1`..., so that no name of the user's can clash with one of ours, and
`_line` (the part and the row in it) and `_aside` (why a row holds no data, or null).
Streamed rows have no number in `raw`.
A table that is only joined to the source has views of other names.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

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
    has_decimal_point: bool = False
    type: str | None = None
    """The SQL type that a typed source gave it, if it holds numbers, booleans or times."""
    parts: tuple["Column", ...] = ()
    """The columns that it joins, if `ref` is an expression."""


@dataclass(frozen=True)
class Lookup:
    """A table in DuckDB with one row for each value of its column `_key`."""

    relation: str
    key: str
    """SQL for the value that a row of the source looks up."""
    columns: Sequence[Column]


class Table:
    """A source's rows, whatever their format."""

    def __init__(
        self, engine: Engine, name: str, parts: Sequence[Part], is_source: bool = True
    ) -> None:
        self.engine, self.parts = engine, list(parts)
        self.name = parts[0].name if len(parts) == 1 else name
        self.all_columns: list[Column] = []
        self.columns: list[Column] = []
        """Those that may be given a role unasked, which most joined columns may not."""
        self.notes: list[str] = []
        """Sentences on how the source was put together and its columns were read."""
        self._prefix = "" if is_source else f"{engine.new_name()}_"
        self._lookups: list[Lookup] = []
        self._parsed_lookups: list[Lookup] | None = None
        self._describing: set[Column] = set()
        self._tidied: set[str] = set()
        define_missing(engine)
        recover_others, engine.recover = engine.recover, lambda: False
        try:
            self.refresh()
        except duckdb.InvalidInputException:
            if not self.load():
                raise
        engine.recover = lambda: self.load() | recover_others()

    @property
    def raw(self) -> str:
        """The name of the view of all rows."""
        return f"{self._prefix}raw"

    @property
    def first_rows(self) -> str:
        """The name of the table of the first rows."""
        return f"{self._prefix}head"

    @property
    def is_streamed(self) -> bool:
        """Whether some rows are read from their file by each query, and so have no number."""
        return any(part.load for part in self.parts)

    def define_for_parsing(self, query: str) -> tuple[list[Lookup], list[Lookup]]:
        """Define the view `raw_to_parse`: `raw` less the last lookups, if they only describe and
        the query names none of their columns. Gives the lookups that it joins, and the others.

        A join does not keep the order of rows, and restoring it takes a sort of the whole source.
        """
        needed = {column.ref for column in (*self.columns, *self.columns_in(query))}
        count = len(self._lookups)
        while count and not any(own.ref in needed for own in self._lookups[count - 1].columns):
            count -= 1
        self._parsed_lookups = self._lookups[:count]
        self._define_for_parsing()
        return self._lookups[:count], self._lookups[count:]

    def columns_in(self, query: str) -> list[Column]:
        """The columns that a query of `raw` reads."""
        refs = set(re.findall(r"\b_c\d+\b", query))
        return [column for column in self.all_columns if column.ref in refs]

    def load(self) -> bool:
        """Stop streaming. False if nothing was streamed."""
        if not self.is_streamed:
            return False
        recover, self.engine.recover = self.engine.recover, lambda: False
        self.parts = [part.load() if part.load else part for part in self.parts]
        self.refresh()
        self.engine.recover = recover
        return True

    def make_source(self) -> None:
        """Have `raw` and `head` show this table."""
        if self._prefix:
            self._prefix = ""
            self.refresh()

    def make_other(self) -> None:
        """Leave `raw` and `head` to another table."""
        self._prefix = f"{self.engine.new_name()}_"
        self.refresh()

    def add(self, lookup: Lookup, describing: Collection[Column]) -> None:
        """Join a table's columns, of which some are only `describing`."""
        self._lookups.append(lookup)
        self._describing.update(describing)
        self.refresh()

    def describe_only(self, columns: Collection[Column]) -> None:
        """Have exactly these columns take a role only if an option names them."""
        self._describing = set(columns)
        self.columns = [column for column in self.all_columns if column not in self._describing]

    def column(self, name: str, option: str) -> Column:
        """The column that an option names."""
        columns = {column.name: column for column in self.all_columns}
        return columns[match_name(name, list(columns), option, self.name)]

    def values(self, column: Column) -> list[str]:
        """A column's first values as text, without blanks. Empty only if the column is."""
        if column not in self._values:
            found = [cell for cell in self.head.get(column, ()) if not is_missing(cell)]
            if column.parts or (len(found) < 20 and not self.is_all_in_head):
                rows = self.engine.rows("probes/first_values", source=self.raw, column=column)
                found = [row[0] for row in rows]
            self._values[column] = found
        return self._values[column]

    def tally(self, column: Column) -> dict[str, int]:
        """The commonest values of a column in all rows, and how often each occurs."""
        if self.is_all_in_head and not column.parts:
            return Counter(self.values(column))
        if column not in self._tallies:
            counts = self.engine.rows("probes/value_counts", source=self.raw, column=column)
            self._tallies[column] = dict(counts)
        return self._tallies[column]

    def example(self, column: Column) -> str:
        """A column's first value in brackets, for a message."""
        return "".join(f" ({value[:40]})" for value in self.values(column)[:1] if "@" not in value)

    def place(self, line: int) -> tuple[str, int]:
        """The file and line that a `_line` stands for."""
        part = self.parts[line >> ROW_BITS]
        row = line % 2**ROW_BITS
        return part.place(row) if part.place else (part.name, part.line_of(row))

    def refresh(self) -> None:
        """Define the views, and read the first rows."""
        fields = fields_of(self.engine, self.parts)
        own = [_column(i, same) for i, same in enumerate(zip(*fields, strict=True))]
        self.all_columns = [*own, *(c for lookup in self._lookups for c in lookup.columns)]
        self.describe_only(self._describing)
        for part, its in zip(self.parts, fields, strict=True):
            if part.shape and part.row and part.relation not in self._tidied:
                self._tidied.add(part.relation)
                mark_non_data_rows(self.engine, part, [field.path[0] for field in its])
        each = max(min(_HEAD_ROWS, _HEAD_CELLS // len(own)) // len(self.parts), 20)
        define = partial(
            self.engine.rows,
            "staging/raw",
            parts=self.parts,
            fields=fields,
            alike=_runs_of_alike(self.parts, fields),
            columns=own,
            lookups=self._lookups,
            patterns=RowPatterns(),
        )
        define(name=self.raw, is_numbered=False, limit=None)
        self._define_for_parsing: Callable[[], object] = lambda: define(
            name="raw_to_parse", lookups=self._parsed_lookups, is_numbered=False, limit=None
        )
        if self._parsed_lookups is not None:
            self._define_for_parsing()
        define(name=self.first_rows, is_numbered=True, limit=each)
        rows = self.engine.rows("probes/head", source=self.first_rows, columns=self.all_columns)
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
        self.head: dict[Column, Sequence[str]] = dict(zip(self.all_columns, cells, strict=True))
        self._values: dict[Column, list[str]] = {}
        self._tallies: dict[Column, dict[str, int]] = {}


def _runs_of_alike(parts: Sequence[Part], fields: Sequence[object]) -> list[list[int]]:
    """The parts' places. Streamed files of one layout go together, and are planned only once."""

    def layout(place: int) -> object:
        part = parts[place]
        return (part.header, part.shape, fields[place]) if part.load and part.shape else place

    return [list(places) for _, places in groupby(range(len(parts)), layout)]


def _column(position: int, fields: Sequence[Field]) -> Column:
    """Parts that disagree on a column's type meet as text."""
    kinds = {field.kind for field in fields}
    kind: Kind = (
        "float" if kinds == {"integer", "float"} else kinds.pop() if len(kinds) == 1 else "text"
    )
    has_decimal_point = all(
        field.has_decimal_point or field.kind in ("integer", "float") for field in fields
    )
    types = {field.type for field in fields}
    own = types.pop() if len(types) == 1 else ""
    shared = {"integer": "bigint", "float": "double", "time": "timestamp"}.get(kind)
    is_kept = own in ("boolean", "date", "ubigint", "hugeint") or own.startswith("decimal")
    return Column(
        fields[0].name, f"_c{position}", kind, has_decimal_point, own if is_kept else shared
    )
