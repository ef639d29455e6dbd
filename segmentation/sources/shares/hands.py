"""Dividing the rows that a worker parses among the workers of their customers."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from segmentry.sources.readers.part import ROW_BITS

_UNNUMBERED = 2**ROW_BITS - 1


def hands_of(batches: Iterable[pa.RecordBatch], count: int) -> list[pa.Table]:
    """The rows for each value of the column `share`, in their order."""
    hands: list[list[pa.RecordBatch]] = [[] for _ in range(count)]
    numbered: Counter[int] = Counter()
    for batch in batches:
        shares = batch["share"].to_numpy()
        rows = _to_send(batch.drop_columns("share"), numbered)
        for share, hand in enumerate(hands):
            hand.append(rows.take(np.flatnonzero(shares == share)))
    return [pa.Table.from_batches(hands.pop(0)).combine_chunks() for _ in range(count)]


def _to_send(batch: pa.RecordBatch, numbered: Counter[int]) -> pa.RecordBatch:
    """A streamed file's lines get their rows' numbers, and a reason becomes its code.

    `numbered` counts the rows that each such file has had so far.
    """
    if "line" not in (names := batch.column_names):
        return batch
    line = batch["line"].to_numpy().copy()
    for file in batch["line"].filter(line & _UNNUMBERED == _UNNUMBERED).unique().to_pylist():
        rows = np.flatnonzero(line == file)
        line[rows] = file - _UNNUMBERED + numbered[file] + np.arange(len(rows))
        numbered[file] += len(rows)
    batch = batch.set_column(names.index("line"), "line", pa.array(line))
    return batch.set_column(names.index("reason"), "reason", batch["reason"].indices)
