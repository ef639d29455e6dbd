"""Finding the table in the first rows of a text file or sheet: its header and its shape."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from segmentry.sources import limits
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.vocabulary import cell_words
from segmentry.sources.parsing import dates, numbers
from segmentry.sources.readers.part import RowShape

SAMPLE_ROWS = 500
BLANK = r"[\s\-=+|:`]*"
"""A row that holds nothing else is empty, or a ruler."""
TOTAL = f"({cell_words('total')})"
"""What a row of sums is labelled."""
_TITLE_ROWS = 60
_ITEM = re.compile("(line ?)?(item|product|article|artikel|description)( name)?", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")

Row = Sequence[str]


@dataclass(frozen=True)
class TableLayout:
    """Where the data starts, and what its columns are called."""

    header: list[str]
    start: int
    """The number of rows above the data."""
    shape: RowShape


def find_layout(name: str, rows: Sequence[Row]) -> TableLayout:
    """The layout of a table, from its first rows with their cells trimmed."""
    limits.check_columns(name, max(map(len, rows), default=0))
    position = find_header(rows)
    start = 0 if position is None else position + 1
    start += position is not None and _gives_units(rows[start : start + 2])
    body = [row for row in rows[start:] if not is_blank(row)]
    if position is None:
        header = [f"column{index + 1}" for index in range(max(map(len, body), default=0))]
    else:
        header = [" ".join(cell.split()) for cell in rows[position]]
    above = [row for row in rows[: position or 0] if not is_blank(row)]
    titles = tuple(row[0] for row in above if row[0] and not is_value(row[0]))
    is_grouped = _is_grouped([row for row in body if row[0] not in titles])
    if is_grouped and not header[0]:
        by = re.search(r"\bby (\w+)", " ".join(row[0] for row in above))
        header[0] = by[1] if by else ""
    return TableLayout(
        header, start, replace(_shape(header, body), titles=titles, is_grouped=is_grouped)
    )


def find_header(rows: Sequence[Row]) -> int | None:
    """The row that names the most columns. Titles name fewer, and data rows hold values."""
    best, best_score, values_since = None, (0.0, 0), 0
    for position, row in enumerate(rows[:_TITLE_ROWS]):
        cells = [cell for cell in row if cell]
        if is_blank(row):
            values_since = 0
            continue
        known = sum(map(is_known, cells))
        values = [cell for cell in cells if is_value(cell)]
        # Columns may be named for years, or for periods beside a few known names.
        if values and not (
            known and (all(map(_YEAR.fullmatch, values)) or known > len(values) * 3)
        ):
            values_since += 1
            if values_since >= 5 and len(cells) > 2:
                break
            continue
        score = (len(set(cells)) + known / 2, known)
        below_gap = position > 0 and is_blank(rows[position - 1])
        outranks = score > best_score or (score == best_score and below_gap)
        if outranks and not (values_since and len(cells) <= len(rows[position - 1]) and known < 2):
            best, best_score, values_since = position, score, 0
    return best


def is_known(cell: str) -> bool:
    """Whether a cell has a word that column names are made of."""
    return bool(concepts_of(cell) - {"unknown"})


def is_value(cell: str) -> bool:
    """Whether a cell holds a number or a date, not a word."""
    return numbers.is_number(cell) or dates.is_date(cell)


def is_blank(row: Row) -> bool:
    """Whether a row is empty or a ruler."""
    return re.fullmatch(BLANK, "".join(row)) is not None


def is_total(cell: str) -> bool:
    """Whether a cell is the label of a total."""
    return re.fullmatch(TOTAL, cell, re.IGNORECASE) is not None


def _gives_units(rows: Sequence[Row]) -> bool:
    """Whether the row under the header has a currency, and no digit, above a row of values."""
    if len(rows) < 2 or re.search(r"\d", "".join(rows[0])):
        return False
    pairs = zip(*rows, strict=False)
    return any(re.search(numbers.CURRENCY, unit) and is_value(cell) for unit, cell in pairs)


def _is_grouped(body: Sequence[Row]) -> bool:
    """Whether rows fill either their first cell or the others, totals aside."""
    rows = [row for row in body if not re.search(TOTAL, row[0], re.IGNORECASE)]
    kinds = [(bool(row[0]), any(row[1:])) for row in rows]
    return kinds[:1] == [(True, False)] and set(kinds) == {(True, False), (False, True)}


def _shape(header: Row, body: Sequence[Row]) -> RowShape:
    columns = [[row[i] for row in body if i < len(row) and row[i]] for i in range(len(header))]
    used = [i for i, name in enumerate(header) if name or len(columns[i]) > len(body) / 2]
    if not used:
        return RowShape()
    filled = [i for i in used if len(columns[i]) >= 0.9 * (len(body) - 1)]
    numeric = [
        i
        for i in filled
        if sum(map(numbers.is_number, columns[i][:50])) >= 0.9 * len(columns[i][:50]) > 0
    ]
    is_sparse = len(columns[used[-1]]) <= len(body) / 2
    nameless = range(used[-1] + 1, len(header))
    end = next((i + 1 for i in nameless if not columns[i]), len(header))
    is_even = sum(len(row) == len(header) for row in body) >= 0.9 * len(body)
    may_overflow = is_even and not nameless and len(columns[-1]) < len(body)
    return RowShape(
        required=max(filled, default=None),
        spare=tuple(range(used[-1] + 1, end)),
        beside=tuple(range(end, len(header))),
        overflow=len(header) if may_overflow else None,
        last=used[-1] if is_sparse and numeric else None,
        numeric=tuple(numeric),
        dense=tuple(i for i in used if len(columns[i]) >= len(body) / 3 > 0),
        items=tuple(
            i
            for i in used
            # A product may be called Total, but is not on every order.
            if _ITEM.fullmatch(header[i]) and sum(map(is_total, columns[i])) > len(body) / 10
        ),
    )
