"""GROUP BY for lines whose customers have numbers.

A hash table of all groups outgrows the processor's cache. Here each line goes straight to its
customer's stretch of one array, and each stretch is then sorted and summed where it lies. The
groups come out in order, which later steps need too.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from segmentry.cluster.compiling import kernel
from segmentry.cluster.threads import parallel_map, thread_count
from segmentry.sources.numbering import Numbers

Longs = NDArray[np.int64]
Aggregate = tuple[str, Literal["sum", "min", "max", "xor", "negative"]]

BYTES_AT_ONCE = 2**29
MOST_PASSES = 4
"""Lines that need more bytes are read up to so many times, each for a part of the customers."""
BLOCK_LINES = 2**18

_SUM, _MIN, _MAX, _XOR, _NEGATIVE = range(5)
_FUNCTIONS = {"sum": _SUM, "min": _MIN, "max": _MAX, "xor": _XOR, "negative": _NEGATIVE}


@dataclass(frozen=True)
class Grouping:
    """What to group by within a customer, and what to compute. All columns are 64-bit integers."""

    keys: tuple[str] | tuple[str, str]
    aggregates: Sequence[Aggregate]
    """A column and a function. `negative` is the sum of the values below zero."""
    ignored_bits: int = 0
    """The low bits of the first key that do not part groups. Its least value comes out."""

    @property
    def columns(self) -> list[str]:
        """Those that are read, keys first."""
        return list(dict.fromkeys([*self.keys, *(column for column, _ in self.aggregates)]))

    @property
    def results(self) -> list[str]:
        """Those that come out: (amount, sum) gives `amount_sum`."""
        return ["customer_number", "rows", *self.keys, *map("_".join, self.aggregates)]


def group_by_customer(
    read: Callable[[], Iterable[pa.RecordBatch]], customers: Numbers, grouping: Grouping
) -> Iterator[pa.Table]:
    """The groups in pieces, sorted by customer and keys. There is at least one piece.

    `customers` has the customer's number for each position of a line. `read` gives any of the
    lines, in any order, with their `position` and the grouping's columns.
    """
    counts = np.zeros(customers.max(initial=-1) + 1, np.int64)
    np.add.at(counts, customers, 1)  # Unlike bincount, it makes no wider copy.
    bounds = np.r_[0, counts.cumsum()]
    width = len(grouping.columns)
    at_once = max(BYTES_AT_ONCE // (8 * width), len(customers) // MOST_PASSES + 1)
    for first, end in _stretches(bounds, at_once):
        starts = bounds[first : end + 1] - bounds[first]
        # NumPy would ask for huge pages, which a virtual machine can be slow to provide.
        rows = np.frombuffer(bytearray(8 * width * int(starts[-1])), np.int64).reshape(-1, width)
        ends = starts[:-1].copy()
        for batch in read():
            columns = (batch[name].to_numpy() for name in ("position", *grouping.columns))
            _deal(np.stack([own.view(np.int64) for own in columns]), customers, first, ends, rows)
        merge = partial(_merged, grouping, rows, starts, ends, first)
        blocks, step = _stretches(starts, BLOCK_LINES), 2 * thread_count()
        for i in range(0, len(blocks), step):
            yield pa.concat_tables(parallel_map(merge, blocks[i : i + step]))
        del rows, merge


def _stretches(bounds: Longs, lines: int) -> list[tuple[int, int]]:
    """Runs of customers with about so many lines. Customer i's start at `bounds[i]`."""
    cuts = np.searchsorted(bounds, np.arange(lines, bounds[-1], lines)).tolist()
    return list(pairwise(sorted({0, *cuts, len(bounds) - 1}))) or [(0, 0)]


def _merged(
    grouping: Grouping, rows: Longs, starts: Longs, ends: Longs, first: int, block: tuple[int, int]
) -> pa.Table:
    low, high = block
    columns = grouping.columns
    plan = [(place, _MIN) for place in range(len(grouping.keys))]
    plan += [(columns.index(column), _FUNCTIONS[name]) for column, name in grouping.aggregates]
    groups = np.empty((2 + len(plan), starts[high] - starts[low]), np.int64)
    own = starts[low:high], ends[low:high]
    keys = grouping.ignored_bits, len(grouping.keys) - 1
    count = _merge(rows, *own, *keys, np.array(plan), groups)
    groups[0, :count] += first + low
    return pa.table(dict(zip(grouping.results, groups[:, :count], strict=True)))


@kernel
def _deal(lines: Longs, customers: Numbers, first: int, ends: Longs, rows: Longs) -> None:
    """Copies each line to the end of its customer's stretch of `rows`, and moves that end on.

    `lines` is (1 + columns, lines), positions first. `ends` is for the customers from `first` on.
    """
    for line in range(lines.shape[1]):
        customer = customers[lines[0, line]] - first
        if 0 <= customer < len(ends):
            row = ends[customer]
            ends[customer] = row + 1
            for column in range(rows.shape[1]):
                rows[row, column] = lines[column + 1, line]


@kernel
def _merge(
    rows: Longs, starts: Longs, ends: Longs, bits: int, key: int, plan: Longs, groups: Longs
) -> int:
    """Groups each stretch of `rows` by column 0, less its low `bits`, and by column `key`.

    Each row of `plan` is a column and a function. `groups` is (2 + len(plan), room): it receives
    the stretch, the number of rows, and the result of each function. Gives the number of groups.
    """
    count = 0
    for customer in range(len(starts)):
        start, end = starts[customer], ends[customer]
        # Shell's sort: insertion for the usual few lines, and quick enough for a million.
        gap = end - start
        while gap > 1:
            gap = gap * 4 // 9 | 1 if gap > 20 else 1
            for row in range(start + gap, end):
                above = row - gap
                while above >= start:
                    upper, lower = rows[above, 0] >> bits, rows[above + gap, 0] >> bits
                    if upper == lower:
                        upper, lower = rows[above, key], rows[above + gap, key]
                    if upper <= lower:
                        break
                    for column in range(rows.shape[1]):
                        held = rows[above, column]
                        rows[above, column] = rows[above + gap, column]
                        rows[above + gap, column] = held
                    above -= gap
        for row in range(start, end):
            is_first = (
                row == start
                or rows[row, key] != rows[row - 1, key]
                or rows[row, 0] >> bits != rows[row - 1, 0] >> bits
            )
            count += is_first
            groups[0, count - 1] = customer
            groups[1, count - 1] = 1 if is_first else groups[1, count - 1] + 1
            for step in range(len(plan)):
                value, function = rows[row, plan[step, 0]], plan[step, 1]
                value = value * (value < 0) if function == _NEGATIVE else value
                so_far = groups[2 + step, count - 1]
                if function == _MIN:
                    result = so_far if so_far < value else value
                elif function == _MAX:
                    result = so_far if so_far > value else value
                else:
                    result = so_far ^ value if function == _XOR else so_far + value
                groups[2 + step, count - 1] = value if is_first else result
    return count
