"""Delimited text. Every column is read as text, because DuckDB's own guesses misread silently."""

import csv
import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import duckdb

from segmentry import sql
from segmentry.errors import InputError
from segmentry.sources import aligned, layout, limits, numbers, text
from segmentry.sources.engine import Engine
from segmentry.sources.layout import Layout
from segmentry.sources.part import Part

STREAM_ABOVE_BYTES = 2**26
_DELIMITERS = ",;\t|"
_SPARE_COLUMNS = 3

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))


def read_delimited(
    engine: Engine, path: Path, name: str, encoding: str, start: list[str], may_stream: bool
) -> Part:
    """A text file whose first lines are `start`. A large one is streamed if it is tidy."""
    delimiter = _delimiter(start)
    if delimiter is None:
        lines = text.recode(path, name, encoding, engine.new_file())
        path, encoding, delimiter = aligned.to_tabs(lines, engine.new_file()), "utf_8", "\t"
        with path.open(encoding="utf-8", newline="\n") as source:
            start = list(islice(source, layout.SAMPLE_ROWS))
    records = list(_records(start, delimiter))
    found = layout.find_layout(name, [row for _, row in records])
    if not found.header:
        raise InputError(f"{name} is empty.")
    skip = records[found.start - 1][0] if found.start else 0
    load = partial(_load, engine, path, name, encoding, delimiter, found, skip)
    if not may_stream or encoding != "utf_8" or skip != found.start:
        return load()
    relation = sql.render(
        "sources/csv", path=path, delimiter=delimiter, skip=skip, width=len(found.header),
        is_strict=True, is_parallel=True, line_bytes=limits.LINE_BYTES,
    )  # fmt: skip
    width = len(found.header)
    ends_in_numbers = any(len(row) == width and numbers.is_number(row[-1]) for _, row in records)
    overflow = None if ends_in_numbers else found.shape.overflow
    shape = replace(found.shape, required=None, overflow=overflow)
    return Part(name, relation, found.header, shape=shape, load=load)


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


def _load(
    engine: Engine, path: Path, name: str, encoding: str, delimiter: str, found: Layout, skip: int
) -> Part:
    copy = text.recode(path, name, encoding, engine.new_file())
    table, width = engine.new_name(), len(found.header)
    shape = replace(found.shape, spare=(*found.shape.spare, *range(width, width + _SPARE_COLUMNS)))

    def load(is_parallel: bool) -> int:
        relation = sql.render(
            "sources/csv", path=copy, delimiter=delimiter, skip=skip, width=width + _SPARE_COLUMNS,
            is_strict=False, is_parallel=is_parallel, line_bytes=limits.LINE_BYTES,
        )  # fmt: skip
        return int(engine.row("stage", table=table, relation=relation)[0])

    try:
        rows = load(is_parallel=True)
    except duckdb.Error as error:
        if "Maximum line size" in str(error):
            _starts(copy, name, delimiter, skip)
            limits.check_line(name, limits.LINE_BYTES + 1)
        if "quoted new lines" not in str(error):
            raise
        rows = load(is_parallel=False)  # DuckDB cannot both pad short rows and split such a file.
    line_of = _line_finder(copy, name, delimiter, skip, rows)
    copy.unlink()
    return Part(name, table, found.header, "rowid", line_of, shape=shape)


def _line_finder(
    path: Path, name: str, delimiter: str, skip: int, rows: int
) -> Callable[[int], int]:
    """Which line each row starts on. It also proves that no stray quote has swallowed rows."""
    lines, end = 0, b"\n"
    with path.open("rb") as source:
        while block := source.read(2**20):
            lines, end = lines + block.count(b"\n"), block[-1:]
    if lines + (end != b"\n") == skip + rows:
        return lambda row: skip + row + 1
    starts = _starts(path, name, delimiter, skip)
    if len(starts) != rows:
        raise InputError(f"{name} has quotes that do not pair up. Export it again.")
    return starts.__getitem__


def _starts(path: Path, name: str, delimiter: str, skip: int) -> "array[int]":
    starts = array("q")
    with path.open(encoding="utf-8", newline="\n") as source:
        lines = islice(iter(partial(source.readline, limits.LINE_BYTES + 1), ""), skip, None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        while True:
            line = reader.line_num + 1
            try:
                row = next(reader, None)
            except csv.Error as error:
                if reader.line_num > line or "end of data" in str(error):
                    raise InputError(
                        f"{name}: a quote opened on line {skip + line:,} is never closed. "
                        'Close it, or write a quote inside a value as "".'
                    ) from None
                limits.check_line(name, limits.LINE_BYTES + ("field limit" in str(error)))
                row = ["a stray quote within one line harms no other"]
            if row is None:
                return starts
            if row:
                starts.append(skip + line)
