"""What changed since the run before: who moved, why, and what that did to each segment.

Every count comes from the table `migrations`, so that one move has one count on the page.
"""

from collections import Counter
from dataclasses import dataclass
from math import fsum

from segmentry import sql
from segmentry.profiles.wording import plain
from segmentry.reports.palette import Key
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import TableRow

ARRIVED = Key("+", "First seen", "#5d6878")
DEPARTED = Key("\N{MINUS SIGN}", "No longer counted", "#5d6878")
FROM_ELSEWHERE = Key("\N{SOUTH EAST ARROW}", "From another market", "#5d6878")
TO_ELSEWHERE = Key("\N{NORTH EAST ARROW}", "To another market", "#5d6878")


@dataclass(frozen=True)
class MigrationRow(TableRow):
    TABLE = "migrations"
    from_segment_id: int | None
    to_segment_id: int | None
    customers: int
    by_model: int | None
    from_market: str | None
    buyers: int | None
    changed_feature: str | None
    rose: int | None
    fell: int | None


@dataclass(frozen=True)
class MoveAwayRow(TableRow):
    """A row of sql/reports/moves_away.sql."""

    from_segment_id: int
    customers: int


@dataclass(frozen=True)
class SegmentChangeRow(TableRow):
    TABLE = "segment_changes"
    change: str
    from_segment_id: int | None
    to_segment_id: int | None


@dataclass(frozen=True)
class ShownChange:
    """What became of an old segment when the segments were redrawn."""

    change: str
    old: Key | None
    new: Key | None
    customers: int


@dataclass(frozen=True)
class ShownMove:
    origin: Key
    target: Key
    customers: int
    by_model: int = 0
    about: str = ""
    """What these customers did, such as "none has ordered since"."""

    @property
    def is_stay(self) -> bool:
        return self.origin.mark == self.target.mark

    @property
    def is_change(self) -> bool:
        """Whether it leads from one of this market's segments to another."""
        return not self.is_stay and self.origin.mark.isdigit() and self.target.mark.isdigit()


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
        return _total(self.gains) - self.arrived

    @property
    def moved_out(self) -> int:
        return _total(self.losses) - self.departed

    @property
    def arrived(self) -> int:
        return _total([move for move in self.gains if move.origin == ARRIVED])

    @property
    def departed(self) -> int:
        return _total([move for move in self.losses if move.target == DEPARTED])


@dataclass(frozen=True)
class Movement:
    moves: list[ShownMove]
    """The largest first."""
    balances: list[Balance]
    highlights: list[Balance]
    """The segment whose size changed most, and then the most valuable one."""
    changes: list[ShownChange]
    model_cause: str
    """Why `by_model` moved, to follow "because"."""

    @property
    def stayed(self) -> int:
        return sum(own.stayed for own in self.balances)

    @property
    def moved(self) -> int:
        """By behaviour, by the model, or from another market."""
        return sum(own.moved_in for own in self.balances)

    @property
    def by_behaviour(self) -> int:
        return self.moved - self.by_model - self.from_elsewhere

    @property
    def by_model(self) -> int:
        return sum(move.by_model for move in self.moves)

    @property
    def from_elsewhere(self) -> int:
        return _total([move for move in self.moves if move.origin == FROM_ELSEWHERE])

    @property
    def to_elsewhere(self) -> int:
        return _total([move for move in self.moves if move.target == TO_ELSEWHERE])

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
    moves = sorted(_moves(stored, rows), key=lambda move: -move.customers)
    # From the moves, since the run before may have been pruned. Today's names win.
    ended = {move.origin.mark: move.origin for move in moves if move.origin.mark.isdigit()}
    keys = sorted((ended | {key.mark: key for key in stored.keys.values()}).values(), key=place)
    balances = [_balance(stored, key, moves) for key in keys]
    changes = [_change(stored, row, moves) for row in stored.rows(SegmentChangeRow)]
    return Movement(moves, balances, _highlights(stored, balances), changes, _model_cause(stored))


def place(key: Key) -> float:
    """Segments by id, then segment 0, then other markets, then those who came or went."""
    if key.mark.isdigit():
        return int(key.mark) or 1e12
    return 1e13 if key in (FROM_ELSEWHERE, TO_ELSEWHERE) else 1e14


def _moves(stored: StoredRun, rows: list[MigrationRow]) -> list[ShownMove]:
    moves, joined = [], Counter[Key]()
    for row in rows:
        target = DEPARTED if row.to_segment_id is None else stored.keys[row.to_segment_id]
        origin = ARRIVED if row.from_segment_id is None else _old_key(stored, row.from_segment_id)
        if row.from_market is None:
            about = _about(stored, row)
            moves.append(ShownMove(origin, target, row.customers, row.by_model or 0, about))
        else:
            joined[target] += row.customers
    moves += [ShownMove(FROM_ELSEWHERE, target, count) for target, count in joined.items()]
    return moves + [
        ShownMove(_old_key(stored, row.from_segment_id), TO_ELSEWHERE, row.customers)
        for row in stored.tables.query(MoveAwayRow, sql.load("reports/moves_away"))
    ]


def _old_key(stored: StoredRun, segment_id: int) -> Key:
    if segment_id in stored.previous:
        return stored.previous[segment_id].key
    return stored.keys.get(segment_id) or Key(str(segment_id), f"Segment {segment_id}")


def _about(stored: StoredRun, row: MigrationRow) -> str:
    """Said of those who moved, and not of the segments that they moved between."""
    if None in (row.from_segment_id, row.to_segment_id):
        return ""
    if row.buyers is not None and 2 * (row.by_model or 0) <= row.customers:
        verb = "has" if row.buyers <= 1 else "have"
        return f"{_how_many(row.buyers, row.customers)} {verb} ordered since"
    rose, fell = row.rose or 0, row.fell or 0
    if row.changed_feature and 2 * max(rose, fell) > row.customers:
        way = "rose" if rose > fell else "fell"
        whom = _how_many(max(rose, fell), row.customers)
        return f"{plain(row.changed_feature)} {way} for {whom}"
    return ""


def _how_many(count: int, of: int) -> str:
    return "none" if not count else "all" if count == of > 1 else f"{count:,}"


def _model_cause(stored: StoredRun) -> str:
    if stored.run.changed_options:
        return f"{stored.run.changed_options} changed"
    if stored.run.model_change == "redrawn":
        return "the segments were redrawn"
    if stored.run.model_change == "followed":
        return "the segments' borders were moved to keep up with the shop"
    return "the model has changed"


def _change(stored: StoredRun, row: SegmentChangeRow, moves: list[ShownMove]) -> ShownChange:
    old = None if row.from_segment_id is None else _old_key(stored, row.from_segment_id)
    new = None if row.to_segment_id is None else stored.keys[row.to_segment_id]
    own = [move for move in moves if old in (None, move.origin) and new in (None, move.target)]
    return ShownChange(row.change, old, new, _total(own))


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
    changed = [own for own in balances if own.gains or own.losses]
    largest = sorted(changed, key=lambda own: (-abs(own.growth), -own.growth))[:1]
    worth = {row.key: (row.revenue or 0) / (row.customers or 1) for row in stored.clusters}
    best = [own for own in changed if worth.get(own.key) == max(worth.values()) > 0][:1]
    return largest + [own for own in best if own not in largest]
