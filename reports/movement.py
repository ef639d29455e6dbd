"""Who moved since the run before, and the segments' sizes over time."""

from collections import Counter
from dataclasses import dataclass

from segmentry.reports.charts import Cell, Matrix, Shape, ribbon
from segmentry.reports.palette import Key
from segmentry.reports.stored import StoredRun
from segmentry.segments.wording import MISSING

ARRIVED, DEPARTED = (
    Key("+", "First seen", "#5d6878"),
    Key("\N{MINUS SIGN}", "No longer in the source", "#5d6878"),
)
FLOW_PIXELS, LABEL_PIXELS, GAP_PIXELS = 300, 34, 8
RIBBONS = 300


@dataclass(frozen=True)
class Move:
    origin: Key
    target: Key
    customers: int

    @property
    def is_change(self) -> bool:
        """Whether a customer of both runs is now in another segment."""
        is_turnover = self.origin == ARRIVED or self.target == DEPARTED
        return self.origin.mark != self.target.mark and not is_turnover


@dataclass(frozen=True)
class Node:
    """A bar of the flow chart, in shares of the chart's height."""

    key: Key
    customers: int
    top: float
    height: float


@dataclass(frozen=True)
class Movement:
    moves: list[Move]
    """The largest first."""
    by_model: int
    origins: list[Node]
    targets: list[Node]
    ribbons: list[Shape]
    pixels: int
    matrix: Matrix
    changes: list[tuple[str, Key | None, Key | None, int]]

    @property
    def moved(self) -> int:
        return sum(move.customers for move in self.moves if move.is_change)

    @property
    def arrived(self) -> int:
        return sum(move.customers for move in self.moves if move.origin == ARRIVED)

    @property
    def departed(self) -> int:
        return sum(move.customers for move in self.moves if move.target == DEPARTED)

    @property
    def stayed(self) -> int:
        return sum(move.customers for move in self.moves if move.origin.mark == move.target.mark)


def movement(stored: StoredRun) -> Movement | None:
    rows = [row for row in stored.rows("migrations") if row.customers]
    if not rows:
        return None
    earlier = stored.keys | {id_: Key.of(row) for id_, row in stored.previous.items()}

    def key(id_: int | None, keys: dict[int, Key], absent: Key) -> Key:
        return absent if id_ is None else keys.get(id_) or Key(str(id_), f"Segment {id_}")

    moves = [
        Move(
            key(row.from_segment_id, earlier, ARRIVED),
            key(row.to_segment_id, stored.keys, DEPARTED),
            row.customers,
        )
        for row in rows
    ]
    moves.sort(key=lambda move: (_place(move.origin), _place(move.target)))
    before, after = Counter[Key](), Counter[Key]()
    for move in moves:
        before[move.origin] += move.customers
        after[move.target] += move.customers
    per_customer = FLOW_PIXELS / before.total()
    pixels = round(
        max(sum(_slot(n * per_customer) for n in side.values()) for side in (before, after))
    )
    origins, targets = (_nodes(side, per_customer, pixels) for side in (before, after))
    return Movement(
        moves=sorted(moves, key=lambda move: -move.customers),
        by_model=sum(row.by_model or 0 for row in rows),
        origins=origins,
        targets=targets,
        ribbons=_ribbons(moves, origins + targets, per_customer / pixels, len(origins)),
        pixels=pixels,
        matrix=_matrix(moves, origins, targets),
        changes=[
            (
                row.change,
                earlier.get(row.from_segment_id),
                stored.keys.get(row.to_segment_id),
                row.customers,
            )
            for row in stored.rows("segment_changes")
        ],
    )


def _place(key: Key) -> float:
    """Segments by id, then segment 0, then those who came or went."""
    return (int(key.mark) or 1e12) if key.mark.isdigit() else 1e13


def _slot(pixels: float) -> float:
    return max(pixels + GAP_PIXELS, LABEL_PIXELS)


def _nodes(counts: Counter[Key], per_customer: float, pixels: int) -> list[Node]:
    """Each bar lies in the middle of a slot that is tall enough for its label."""
    spare = (pixels - sum(_slot(n * per_customer) for n in counts.values())) / len(counts)
    nodes, top = [], 0.0
    for key in sorted(counts, key=_place):
        height = counts[key] * per_customer
        slot = _slot(height) + spare
        nodes.append(Node(key, counts[key], (top + (slot - height) / 2) / pixels, height / pixels))
        top += slot
    return nodes


def _ribbons(moves: list[Move], nodes: list[Node], thickness: float, origins: int) -> list[Shape]:
    """Those who stayed are drawn faintly and underneath: the moves are the news."""
    left, right = (
        {node.key: node.top for node in side} for side in (nodes[:origins], nodes[origins:])
    )
    drawn = []
    for move in moves:
        width, start, end = move.customers * thickness, left[move.origin], right[move.target]
        left[move.origin], right[move.target] = start + width, end + width
        stayed = move.origin.mark == move.target.mark
        title = f"{move.origin.name} to {move.target.name}: {move.customers:,}"
        path = ribbon((start, start + width), (end, end + width))
        drawn.append(
            (width, Shape("area", path, move.origin.colour, 0.2 if stayed else 0.7, title))
        )
    return [shape for _, shape in sorted(drawn, key=lambda pair: -pair[0])[:RIBBONS]]


def _matrix(moves: list[Move], origins: list[Node], targets: list[Node]) -> Matrix:
    counts = {(move.origin, move.target): move.customers for move in moves}

    def cell(origin: Node, target: Node) -> Cell:
        count = counts.get((origin.key, target.key), 0)
        return Cell(f"{count:,}" if count else MISSING, (count / origin.customers) ** 0.5 * 0.8)

    rows = [(origin.key, [cell(origin, target) for target in targets]) for origin in origins]
    return Matrix([target.key for target in targets], rows)
