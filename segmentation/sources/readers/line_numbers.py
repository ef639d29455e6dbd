"""Which line of a text file each row starts on. DuckDB counts rows, and skips empty lines."""

import csv
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from segmentry.errors import InputError
from segmentry.sources import limits

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))


@dataclass(frozen=True)
class TextFile:
    """Delimited text in UTF-8, with `skip` lines above its rows."""

    path: Path
    name: str
    delimiter: str
    skip: int

    def count(self, *marks: bytes) -> list[int]:
        """The number of lines, then of each mark."""
        counts, end = [0] * (len(marks) + 1), b"\n"
        with self.path.open("rb") as source:
            while block := source.read(2**20):
                found = map(block.count, (b"\n", *marks))
                counts, end = [a + b for a, b in zip(counts, found, strict=True)], block[-1:]
        return [counts[0] + (end != b"\n"), *counts[1:]]

    def last_lines(self) -> list[str]:
        """Some of the last lines. DuckDB would drop a very long last one without a word."""
        with self.path.open("rb") as source:
            start = source.seek(max(0, self.path.stat().st_size - 2 * limits.LINE_BYTES))
            lines = source.read().splitlines(keepends=True)
        limits.check_line(self.name, max(map(len, lines)))
        return [line.decode(errors="replace") for line in lines[1 if start else self.skip :][-100:]]

    def checked_lines(self, rows: int) -> Callable[[int], int]:
        """The line of each of the rows, with proof that no stray quote has swallowed any."""
        if self.count() == [self.skip + rows]:
            return lambda row: self.skip + row + 1
        starts = array("q", self.starts())
        if len(starts) != rows:
            raise InputError(f"{self.name} has quotes that do not pair up. Export it again.")
        return starts.__getitem__

    def lazy_lines(self) -> Callable[[int], int]:
        """The line of each row, reading little further into the file than is asked for."""
        starts = array("q")

        def line_of(row: int) -> int:
            if row >= len(starts):
                starts[:] = array("q", islice(self.starts(), 2 * row + 1000))
            return starts[min(row, len(starts) - 1)]

        return line_of

    def starts(self) -> Iterator[int]:
        """The first line of each row."""
        with self.path.open(encoding="utf-8", errors="replace") as source:
            lines = enumerate(iter(partial(source.readline, limits.LINE_BYTES + 1), ""), start=1)
            for number, line in islice(lines, self.skip, None):
                limits.check_line(self.name, len(line))
                if line.count('"') % 2:
                    self._finish_row(number, chain([line], (more for _, more in lines)))
                if line != "\n":
                    yield number

    def _finish_row(self, number: int, lines: Iterator[str]) -> None:
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        try:
            next(reader)
        except csv.Error as error:  # A stray quote within one line harms no other.
            if reader.line_num > 1 or "end of data" in str(error):
                raise InputError(
                    f"{self.name}: a quote opened on line {number:,} is never closed. "
                    'Close it, or write a quote inside a value as "".'
                ) from None
