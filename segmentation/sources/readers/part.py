"""What each reader hands over: one file, sheet or table, ready to be selected from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

ROW_BITS = 40
"""A `_line` holds the row of a part in its low bits, and the part above them."""


@dataclass(frozen=True)
class RowShape:
    """What a sound row of a text file or sheet looks like. Numbers are column positions."""

    required: int | None = None
    """A row that ends before this column has lost a value."""
    spare: tuple[int, ...] = ()
    """Nameless columns on the right, which only a row that has slipped fills."""
    beside: tuple[int, ...] = ()
    """Nameless columns beyond an empty one, which hold remarks and are no part of the table."""
    overflow: int | None = None
    """The field past the header's last, into which a slip may push an empty cell."""
    last: int | None = None
    """The last column if it is mostly empty, so that a row can slip into it unnoticed..."""
    numeric: tuple[int, ...] = ()
    """...but for the text that it pushes into one of these."""
    dense: tuple[int, ...] = ()
    """Columns that most rows fill. A subtotal or title does not fill them all."""
    items: tuple[int, ...] = ()
    """Columns that name a line's item, or else say that it is its order's total."""
    titles: tuple[str, ...] = ()
    """The first cells of the rows above the header, which a report repeats on each page."""
    is_grouped: bool = False
    """Whether the first column is written once, as a heading above its rows."""


@dataclass(frozen=True)
class Part:
    """One file, sheet or table of a source."""

    name: str
    relation: str
    """What follows FROM."""
    header: Sequence[str] | None = None
    """The names of its columns, where the relation's own are only placeholders."""
    row: str | None = None
    """An expression that numbers its rows from 0, if there is one that costs nothing."""
    line_of: Callable[[int], int] = field(default=lambda row: row + 1)
    with_decimal_point: frozenset[int] = frozenset()
    """Columns that were numbers before they became text, so that their decimal mark is known."""
    shape: RowShape | None = None
    """Only for text files and sheets, whose rows may be untidy."""
    is_broken: str | None = None
    """A condition for the rows that could not be split into values."""
    has_reasons: bool = False
    """Whether its rows have been judged already, in a column `_aside`."""
    place: Callable[[int], tuple[str, int]] | None = None
    """For rows that were put together from several files: gives the file and line of one."""
    arrow_types: Mapping[str, pa.DataType] = field(default_factory=dict)
    """The types that a Parquet file's writer noted, with the zones and units that DuckDB drops."""
    load: Callable[[], "Part"] | None = None
    """For a part that is streamed: gives the same part as a table with numbered rows."""
    is_in_order: bool = False
    """Whether `row` is always the position in which a scan gives the row."""
    pieces: Sequence[tuple[int, int]] = ()
    """The first row and the bytes of each stretch that a worker can parse without the others."""
