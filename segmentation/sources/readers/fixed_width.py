"""Text whose columns are parted by spaces, as printed by R, pandas or a database shell."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice, pairwise
from pathlib import Path

from segmentry.sources import limits
from segmentry.sources.parsing import layout

_SAMPLE_LINES = 5_000
Splitter = Callable[[str], list[str]]


def to_tabs(path: Path, target: Path) -> Path:
    """Write the same table with tabs, line for line."""
    with path.open(encoding="utf-8", newline="\n") as source:
        split = _splitter([line.rstrip() for line in islice(source, _SAMPLE_LINES)])
        source.seek(0)
        with target.open("w", encoding="utf-8", newline="") as out:
            rows = (split(line.rstrip()[: limits.LINE_BYTES]) for line in source)
            csv.writer(out, delimiter="\t", lineterminator="\n").writerows(rows)
    return target


def _at_gaps(line: str) -> list[str]:
    return re.split(r"\s{2,}", line.strip())


def _at_spaces(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|([^ \t]+)', line)]


def _splitter(lines: list[str]) -> Splitter:
    start = layout.find_header([_at_spaces(line[:10_000]) for line in lines[:100]]) or 0
    end = lines.index("", start + 3) if "" in lines[start + 3 :] else len(lines)
    end = end if len(lines) - end < 6 else len(lines)  # A shell's remarks follow an empty line.
    table = [line for line in lines[start:end] if not layout.is_blank(line)]
    if table and table[0].startswith('"'):
        return _at_spaces
    if len(table) > 3 and len(_at_spaces(table[-1])) < len(_at_spaces(table[-2])):
        table.pop()  # A footer need not keep to the columns.
    counts = {
        split: Counter(len(split(line)) for line in table) for split in (_at_gaps, _at_spaces)
    }
    even = [split for split, count in counts.items() if len(count) == 1 and 1 not in count]
    ruler = re.fullmatch("-+( -+)+", "".join(lines[start + 1 : start + 2]))
    cuts = (
        [0, *(dashes.end() + 1 for dashes in re.finditer("-+", ruler[0]))]
        if ruler
        else _cuts(table)
    )
    if even and not ruler and (len(even[-1](table[0])) >= len(cuts) - 1 or len(cuts) < 3):
        return even[-1]
    if len(cuts) < 3:
        return _at_gaps if table and len(_at_gaps(table[0])) > 1 else _at_spaces

    def at_cuts(line: str) -> list[str]:
        cells = [line[left:right].strip() for left, right in pairwise([*cuts[:-1], None])]
        if any(line[cut - 1 : cut].strip() and line[cut : cut + 1].strip() for cut in cuts[1:-1]):
            return _at_gaps(line)  # A title, or a row with a value too wide for its column.
        return cells

    return at_cuts


def _cuts(table: list[str]) -> list[int]:
    """Where each column starts: after a strip that is blank in every line, header included."""
    if not table:
        return []
    header, used = table[0], bytearray(max(map(len, table)))
    for line in table[1:]:
        for word in re.finditer(r"\S+", line):
            used[word.start() : word.end()] = b"d" * len(word[0])
    has_data = bytes(used)
    for word in re.finditer(r"\S+", header):
        used[word.start() : word.end()] = b"d" * len(word[0])
    spans = [list(match.span()) for match in re.finditer(b"d+", used)]
    limits.check_columns("The table", len(spans))

    def stands_alone(index: int) -> bool:
        left, right = spans[index]
        return bool(header[left:right].strip()) and b"d" in has_data[left:right]

    # A value or a name with a space in it leaves a strip of one: join its two halves.
    for index in reversed(range(len(spans) - 1)):
        gap = spans[index + 1][0] - spans[index][1]
        if gap == 1 and not (stands_alone(index) and stands_alone(index + 1)):
            spans[index : index + 2] = [[spans[index][0], spans[index + 1][1]]]
    return [0, *(right + 1 for _, right in spans)]
