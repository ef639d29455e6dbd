"""What changed since the run before: who moved, which way, and what that did to each segment."""

from dataclasses import dataclass
from math import fsum

from segmentry.measures.builtin import RECENCY, measure_of
from segmentry.profiles.wording import listed, plain
from segmentry.reports.palette import Key
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import TableRow

ARRIVED = Key("+", "First seen", "#5d6878")
DEPARTED = Key("\N{MINUS SIGN}", "No longer in the source", "#5d6878")
APART = 0.12
"""The difference in rank from which a measure is said to part two segments."""


@dataclass(frozen=True)
class MigrationRow(TableRow):
    TABLE = "migrations"
    from_segment_id: int | None
    to_segment_id: int | None
    customers: int
    by_model: int | None


@dataclass(frozen=True)
class SegmentChangeRow(TableRow):
    TABLE = "segment_changes"
    change: str
    from_segment_id: int | None
    to_segment_id: int | None
    customers: int


@dataclass(frozen=True)
class ShownChange:
    """What became of an old segment at a refit."""

    change: str
    old: Key | None
    new: Key | None
    customers: int


@dataclass(frozen=True)
class ShownMove:
    origin: Key
    target: Key
    customers: int
    by_model: int
    towards: str
    """How the target differs from the origin, if anything plain can be said."""

    @property
    def is_stay(self) -> bool:
        return self.origin.mark == self.target.mark

    @property
    def is_change(self) -> bool:
        """Whether customers of both runs are now in another segment."""
        return not (self.is_stay or self.origin == ARRIVED or self.target == DEPARTED)


@dataclass(frozen=True)
class Balance:
    """One segment's customers, from the run before to this one."""

    key: Key
    gains: list[ShownMove]
    losses: list[ShownMove]
    """Both with the largest first."""
    stayed: int
    revenue_change: float | None

    @property
    def before(self) -> int:
        return self.stayed + _total(self.losses)

    @property
    def now(self) -> int:
        return self.stayed + _total(self.gains)

    @property
    def growth(self) -> int:
        return self.now - self.before

    @property
    def moved_in(self) -> int:
        return _total([move for move in self.gains if move.is_change])

    @property
    def moved_out(self) -> int:
        return _total([move for move in self.losses if move.is_change])

    @property
    def arrived(self) -> int:
        return _total(self.gains) - self.moved_in

    @property
    def departed(self) -> int:
        return _total(self.losses) - self.moved_out


@dataclass(frozen=True)
class Movement:
    moves: list[ShownMove]
    """The largest first."""
    balances: list[Balance]
    highlights: list[Balance]
    """The most valuable segment, and of the others the one whose size changed most."""
    changes: list[ShownChange]

    @property
    def stayed(self) -> int:
        return sum(own.stayed for own in self.balances)

    @property
    def moved(self) -> int:
        return sum(own.moved_in for own in self.balances)

    @property
    def by_model(self) -> int:
        return sum(move.by_model for move in self.moves)

    @property
    def arrived(self) -> int:
        return sum(own.arrived for own in self.balances)

    @property
    def departed(self) -> int:
        return sum(own.departed for own in self.balances)


def movement(stored: StoredRun) -> Movement | None:
    rows = [row for row in stored.rows(MigrationRow) if row.customers]
    if not rows:
        return None
    earlier = stored.keys | {id_: row.key for id_, row in stored.previous.items()}

    def key(id_: int | None, keys: dict[int, Key], absent: Key) -> Key:
        return absent if id_ is None else keys.get(id_) or Key(str(id_), f"Segment {id_}")

    moves = [
        ShownMove(
            key(row.from_segment_id, earlier, ARRIVED),
            key(row.to_segment_id, stored.keys, DEPARTED),
            row.customers,
            row.by_model or 0,
            _towards(stored, row),
        )
        for row in sorted(rows, key=lambda row: -row.customers)
    ]
    # From the moves, since the run before may have been pruned. Today's names win.
    ended = {move.origin.mark: move.origin for move in moves if move.origin != ARRIVED}
    keys = sorted((ended | {key.mark: key for key in stored.keys.values()}).values(), key=place)
    changes = [
        ShownChange(
            row.change,
            None if row.from_segment_id is None else earlier.get(row.from_segment_id),
            None if row.to_segment_id is None else stored.keys.get(row.to_segment_id),
            row.customers,
        )
        for row in stored.rows(SegmentChangeRow)
    ]
    balances = [_balance(stored, key, moves) for key in keys]
    return Movement(moves, balances, _highlights(stored, balances), changes)


def place(key: Key) -> float:
    """Segments by id, then segment 0, then those who came or went."""
    return (int(key.mark) or 1e12) if key.mark.isdigit() else 1e13


def _total(moves: list[ShownMove]) -> int:
    return sum(move.customers for move in moves)


def _balance(stored: StoredRun, key: Key, moves: list[ShownMove]) -> Balance:
    id_ = int(key.mark)
    now = [row.revenue for row in stored.segments if row.segment_id == id_]
    before = [row.revenue for row in stored.previous.values() if row.segment_id == id_]
    has_revenue = stored.previous and None not in now + before
    return Balance(
        key,
        gains=[move for move in moves if move.target.mark == key.mark and not move.is_stay],
        losses=[move for move in moves if move.origin.mark == key.mark and not move.is_stay],
        stayed=_total([move for move in moves if move.origin.mark == key.mark and move.is_stay]),
        revenue_change=round(fsum(filter(None, now)) - fsum(filter(None, before)), 6)
        if has_revenue
        else None,
    )


def _highlights(stored: StoredRun, balances: list[Balance]) -> list[Balance]:
    worth = {row.key: (row.revenue or 0) / (row.customers or 1) for row in stored.clusters}
    changed = [
        own for own in balances if own.key in worth and own.stayed and own.gains + own.losses
    ]
    best = [own for own in changed if worth[own.key] == max(worth.values()) > 0][:1]
    others = [own for own in changed if own not in best and own.growth]
    return (best + sorted(others, key=lambda own: -abs(own.growth)))[:2]


def _towards(stored: StoredRun, move: MigrationRow) -> str:
    """The two features that most part the segments, of those that can have moved a customer."""
    if stored.is_rerun or 2 * (move.by_model or 0) > move.customers:
        return ""
    if not (move.from_segment_id and move.to_segment_id):
        return ""
    only_rises = stored.is_orders and not stored.settings.get("window_days")
    found = []
    for measure in stored.measures:
        origin, target = map(measure.by_segment.get, (move.from_segment_id, move.to_segment_id))
        if not (measure.is_feature and origin and target):
            continue
        rise = target.rank - origin.rank
        known = measure_of(measure.meaning) if stored.is_orders else None
        if rise < 0 and only_rises and known and known.accumulates:
            continue
        name = plain(measure.measure)
        up, down = (known.more, known.less) if known else (f"higher {name}", f"lower {name}")
        if abs(rise) >= APART and (words := up if rise > 0 else down):
            found.append((abs(rise), words))
    said = [words for _, words in sorted(found, reverse=True)[:2]]
    # Those who went quiet did not also spend more, even if their new segment has.
    is_silence = only_rises and said[:1] == [RECENCY.more]
    return listed(said[:1] if is_silence else said)
