"""Moves between segments from one run to the next."""

from collections import Counter

import numpy as np

from segmentry.lineage.history import ABSENT, PreviousRun
from segmentry.model.model import Ids


def count_migrations(
    previous: PreviousRun, segment_ids: Ids, by_old_model: Ids
) -> list[dict[str, int | None]]:
    """The rows of the migrations table.

    A customer whom the old model would have left in place moved because of the new model. Every
    other move is put down to behaviour.
    """
    before = previous.segment_ids
    width = int(segment_ids.max()) + 1
    moves = (before.astype(np.int64) - ABSENT) * width + segment_ids
    by_model = _tally(moves[(before != segment_ids) & (before == by_old_model)])
    departed = Counter(previous.sizes)
    rows = []
    for move, customers in _tally(moves).items():
        source, target = move // width + ABSENT, move % width
        departed[source] -= customers
        moved = customers if source not in (ABSENT, target) else 0
        rows.append(
            _row(None if source == ABSENT else source, target, customers, moved, by_model[move])
        )
    return rows + [_row(source, None, left, 0, 0) for source, left in departed.items() if left > 0]


def _tally(moves: np.typing.NDArray[np.int64]) -> Counter[int]:
    values, counts = np.unique(moves, return_counts=True)
    return Counter(dict(zip(values.tolist(), counts.tolist(), strict=True)))


def _row(
    source: int | None, target: int | None, customers: int, moved: int, by_model: int
) -> dict[str, int | None]:
    return {
        "from_segment_id": source,
        "to_segment_id": target,
        "customers": customers,
        "by_behaviour": moved - by_model,
        "by_model": by_model,
    }
