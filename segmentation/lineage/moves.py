"""Moves between segments from one run to the next, each counted once and with its cause."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from segmentry.lineage.history import PreviousRun
from segmentry.lineage.matching import ABSENT
from segmentry.measures.builtin import RECENCY
from segmentry.model.markets import Market
from segmentry.model.model import Ids
from segmentry.model.scaling import Floats


@dataclass(frozen=True)
class Migration:
    """A row of the table `migrations`."""

    from_segment_id: int | None
    to_segment_id: int | None
    customers: int
    by_behaviour: int = 0
    by_model: int = 0
    from_market: str | None = None
    buyers: int | None = None
    changed_feature: str | None = None
    rose: int | None = None
    fell: int | None = None


def count_migrations(
    market: Market, previous: PreviousRun, segment_ids: Ids, by_old_model: Ids
) -> list[Migration]:
    """Arrays follow the roster.

    A customer whom the old model would have left in place moved because of the model or the
    options. Every other move is put down to behaviour, a change of market included.
    """
    before, origins = previous.segment_ids, _Origins.of(previous)
    width = int(max(segment_ids.max(), before.max())) + 2
    keys = (origins.codes * width + before - ABSENT) * width + segment_ids
    moves, groups = np.unique(keys, return_inverse=True)

    def count(chosen: NDArray[np.bool_]) -> list[int]:
        counts: list[int] = np.bincount(groups[chosen], minlength=len(moves)).tolist()
        return counts

    is_here = origins.codes == 0
    has_moved = (before != ABSENT) & ((before != segment_ids) | ~is_here)
    sizes, moved = np.bincount(groups).tolist(), count(has_moved)
    by_model = count(has_moved & is_here & (before == by_old_model))
    has_bought = _has_bought(market, previous)
    buyers = None if has_bought is None else count(has_bought)
    changes = _feature_changes(market, previous)
    counts = {name: (count(own > 0), count(own < 0)) for name, own in changes.items()}
    shifts = {name: np.abs(np.bincount(groups, own)) for name, own in changes.items()}

    departed, rows = Counter(previous.sizes), []
    for i, move in enumerate(moves.tolist()):
        origin, source, target = move // width**2, move // width % width + ABSENT, move % width
        departed[source] -= 0 if origin else sizes[i]
        feature = max(shifts, key=lambda name: shifts[name][i]) if shifts and moved[i] else None
        rows.append(
            Migration(
                from_segment_id=None if source == ABSENT else source,
                to_segment_id=target,
                customers=sizes[i],
                by_behaviour=moved[i] - by_model[i],
                by_model=by_model[i],
                from_market=origins.names[origin],
                buyers=buyers[i] if buyers else None,
                changed_feature=feature,
                rose=counts[feature][0][i] if feature else None,
                fell=counts[feature][1][i] if feature else None,
            )
        )
    return rows + [Migration(source, None, left) for source, left in departed.items() if left > 0]


@dataclass(frozen=True)
class _Origins:
    """The market that each customer came from, as a place in `names`. 0 is their own."""

    codes: NDArray[np.int64]
    names: list[str | None]

    @classmethod
    def of(cls, previous: PreviousRun) -> "_Origins":
        others = previous.other_markets
        if others is None:
            return cls(np.zeros(len(previous.segment_ids), dtype=np.int64), [None])
        codes = others.indices.fill_null(-1).to_numpy().astype(np.int64) + 1
        return cls(codes, [None, *others.dictionary.to_pylist()])


def _has_bought(market: Market, previous: PreviousRun) -> NDArray[np.bool_] | None:
    if not previous.has_dated_orders or not previous.days_ago or previous.days_ago < 0:
        return None
    return _numbers(market.values[RECENCY.name]) < previous.days_ago


def _feature_changes(market: Market, previous: PreviousRun) -> dict[str, Floats]:
    """Each customer's change in each feature, in standard deviations. 0 where it is unknown."""
    changes = {}
    for name in previous.features.column_names if previous.features else ():
        assert previous.features
        now = _numbers(market.values[name])
        known = now[np.isfinite(now)]
        if len(known) and (spread := known.std()):
            change = (now - _numbers(previous.features[name])) / spread
            changes[name] = np.nan_to_num(change, posinf=0, neginf=0)
    return changes


def _numbers(column: pa.ChunkedArray) -> Floats:
    return np.asarray(column.cast(pa.float64(), safe=False).to_numpy())
