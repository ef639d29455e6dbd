"""Delimited text. Every column is read as text, because DuckDB's own guesses misread silently."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import duckdb

from segmentry import sql
from segmentry.errors import InputError
from segmentry.sources import limits
from segmentry.sources.engine import Engine
from segmentry.sources.parsing import layout, numbers
from segmentry.sources.parsing.layout import TableLayout
from segmentry.sources.parsing.non_data_rows import LAST_ROWS, may_have_footer
from segmentry.sources.readers import fixed_width, text
from segmentry.sources.readers.line_numbers import TextFile
from segmentry.sources.readers.part import Part

STREAM_ABOVE_BYTES = 2**24
_DELIMITERS = ",;\t|"
_SPARE_COLUMNS = 3


def read_delimited(
    engine: Engine, path: Path, name: str, encoding: str | None, start: list[str], may_stream: bool
) -> Part:
    """A text file whose first lines are `start`. A large one is streamed if it is tidy."""
    delimiter = _delimiter(start)
    if delimiter is None:
        lines = text.recode(path, name, encoding, engine.new_file())
        path, encoding, delimiter = fixed_width.to_tabs(lines, engine.new_file()), "utf_8", "\t"
        with path.open(encoding="utf-8", newline="\n") as source:
            start = list(islice(source, layout.SAMPLE_ROWS))
    records = list(_records(start, delimiter))
    rows = [row for _, row in records]
    found = layout.find_layout(name, rows)
    if not found.header:
        raise InputError(f"{name} is empty.")
    if delimiter != "," and _has_row_names(found, rows):
        rows[found.start - 1].insert(0, "")
        found = layout.find_layout(name, rows)
    file = TextFile(path, name, delimiter, records[found.start - 1][0] if found.start else 0)
    load = partial(_load, engine, file, encoding, found)
    cells = chain.from_iterable(rows[found.start :])
    is_report = found.shape.is_grouped or any(map(layout.is_total, cells))
    if not may_stream or is_report or file.skip != found.start:
        return load()
    width = len(found.header)
    last_rows = [row for _, row in _records(file.last_lines(), delimiter) if any(row)][::-1]
    if may_have_footer([row + [""] * (width - len(row)) for row in last_rows[:LAST_ROWS]]):
        return load()
    ends_in_numbers = any(len(row) == width and numbers.is_number(row[-1]) for row in rows)
    overflow = None if ends_in_numbers else found.shape.overflow
    shape = replace(found.shape, required=None, overflow=overflow)
    relation = _relation(file, width, is_strict=True)
    lines, whole = file.lazy_lines(), [(0, path.stat().st_size)]
    return Part(name, relation, found.header, line_of=lines, shape=shape, load=load, pieces=whole)


def _has_row_names(found: TableLayout, rows: list[list[str]]) -> bool:
    """R numbers its rows, in a first column that the header leaves out."""
    body = [row for row in rows[found.start :] if row]
    is_numbered = all(len(row) == len(found.header) + 1 and row[0].isdigit() for row in body)
    return bool(found.start) and is_numbered and len({row[0] for row in body if row[-1]}) > 1


def _delimiter(lines: list[str]) -> str | None:
    """The mark that gives the most rows as many fields as the header. None for aligned text."""
    if told := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE):
        return told[1] if told[1].isascii() and told[1] != '"' else None

    def fit(delimiter: str) -> tuple[bool, float, int]:
        rows = [row for _, row in _records(lines[:100], delimiter)]
        position = layout.find_header(rows)
        rows = [row for row in rows[position or 0 :] if not layout.is_blank(row)]
        if not rows or len(rows[0]) < 2:
            return False, 0, 0
        body = rows[1:] or rows
        if sum(len(row) > 1 for row in body) < len(body) / 2:
            return False, 0, 0
        even = sum(len(row) == len(rows[0]) for row in body) / len(body)
        return position is not None, round(even, 1), len(rows[0])

    fits = {mark: fit(mark) for mark in _DELIMITERS if any(mark in line for line in lines[:100])}
    best = max(fits, key=fits.__getitem__, default=None)
    if best is None or not fits[best][2]:
        return None
    # Spaces part the columns of a table whose only commas are in its title and its numbers.
    named = layout.find_header([line.split() for line in lines[:100]])
    if named is None or best in lines[named]:
        return best
    cells = lines[named].split()
    is_header = len(cells) > 2 and sum(map(layout.is_known, cells)) > 0.7 * len(cells)
    rows = [row for _, row in _records(lines[:100], best)]
    rival = layout.find_header(rows)
    return None if rival is None or (is_header and rival < named) else best


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its cells trimmed, after the number of the line that it ends on."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, [cell.strip() for cell in row]
    except csv.Error:
        return  # An endless field: loading the file names its line.


def _load(engine: Engine, file: TextFile, encoding: str | None, found: TableLayout) -> Part:
    # DuckDB skips rows, not lines, so a line break within the header would cost the first row.
    masked = file.skip if file.skip != found.start else 0
    copy = text.recode(file.path, file.name, encoding, engine.new_file(), masked_lines=masked)
    file = replace(file, path=copy)
    table, width = engine.new_name(), len(found.header)
    shape = replace(found.shape, spare=(*found.shape.spare, *range(width, width + _SPARE_COLUMNS)))
    is_literal = file.delimiter == "\t" and _has_literal_quotes(file, width)

    def load(is_parallel: bool) -> int:
        relation = _relation(
            file, width + _SPARE_COLUMNS, is_parallel=is_parallel, is_literal=is_literal
        )
        return int(engine.row("staging/stage", table=table, relation=relation)[0])

    try:
        rows = load(is_parallel=True)
    except duckdb.Error as error:
        if re.search("Maximum line size|full read", str(error)):
            deque(file.starts(), maxlen=0)  # Refuses an open quote or a long line, by name.
        if "Maximum line size" in str(error):
            limits.check_line(file.name, limits.LINE_BYTES + 1)
        if not re.search("quoted new lines|full read", str(error)):
            raise
        rows = load(is_parallel=False)  # DuckDB cannot both pad short rows and split such a file.
    line_of = file.checked_lines(rows)
    file.path.unlink()
    return Part(file.name, table, found.header, "rowid", line_of, shape=shape)


def _has_literal_quotes(file: TextFile, width: int) -> bool:
    """Whether every line is a whole row, so that a quote, as in 12", need not be paired."""
    lines, tabs, quotes = file.count(b"\t", b'"')
    return quotes > 0 and tabs == lines * (width - 1)


def _relation(file: TextFile, width: int, **options: bool) -> str:
    return sql.render(
        "staging/csv", file=file, width=width, line_bytes=limits.LINE_BYTES, **options
    )
