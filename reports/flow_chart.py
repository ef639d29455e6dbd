"""The moves between two runs, as a flow chart and as a table of every move."""

from collections import Counter
from dataclasses import dataclass

from segmentry.profiles.wording import MISSING
from segmentry.reports.charts import Cell, Matrix
from segmentry.reports.movement import ShownMove, place
from segmentry.reports.palette import Key
from segmentry.reports.svg import SvgPath, ribbon

FLOW_PIXELS, LABEL_PIXELS, GAP_PIXELS = 300, 34, 8
RIBBONS = 300


@dataclass(frozen=True)
class Node:
    """A bar of the chart, in shares of the chart's height."""

    key: Key
    customers: int
    top: float
    height: float


@dataclass(frozen=True)
class FlowBand:
    """A move, from its top at the origin to its top at the target, in shares of the height."""

    start: float
    end: float
    width: float
    colour: str
    opacity: float
    title: str


@dataclass(frozen=True)
class FlowChart:
    origins: list[Node]
    targets: list[Node]
    bands: list[FlowBand]
    pixels: int
    matrix: Matrix

    @property
    def ribbons(self) -> list[SvgPath]:
        """The bands as the page draws them."""
        drawn = []
        for band in self.bands:
            path = ribbon((band.start, band.start + band.width), (band.end, band.end + band.width))
            drawn.append(SvgPath("area", path, band.colour, band.opacity, band.title))
        return drawn


def flow_chart(moves: list[ShownMove]) -> FlowChart:
    moves = sorted(moves, key=lambda move: (place(move.origin), place(move.target)))
    before, after = Counter[Key](), Counter[Key]()
    for move in moves:
        before[move.origin] += move.customers
        after[move.target] += move.customers
    per_customer = FLOW_PIXELS / before.total()
    pixels = round(
        max(sum(_slot(n * per_customer) for n in side.values()) for side in (before, after))
    )
    origins, targets = (_nodes(side, per_customer, pixels) for side in (before, after))
    bands = _bands(moves, origins, targets, per_customer / pixels)
    return FlowChart(origins, targets, bands, pixels, _matrix(moves, origins, targets))


def _slot(pixels: float) -> float:
    return max(pixels + GAP_PIXELS, LABEL_PIXELS)


def _nodes(counts: Counter[Key], per_customer: float, pixels: int) -> list[Node]:
    """Each bar lies in the middle of a slot that is tall enough for its label."""
    spare = (pixels - sum(_slot(n * per_customer) for n in counts.values())) / len(counts)
    nodes, top = [], 0.0
    for key in sorted(counts, key=place):
        height = counts[key] * per_customer
        slot = _slot(height) + spare
        nodes.append(Node(key, counts[key], (top + (slot - height) / 2) / pixels, height / pixels))
        top += slot
    return nodes


def _bands(
    moves: list[ShownMove], origins: list[Node], targets: list[Node], thickness: float
) -> list[FlowBand]:
    """Those who stayed are drawn faintly and underneath: the moves are the news."""
    left, right = ({node.key: node.top for node in side} for side in (origins, targets))
    drawn = []
    for move in moves:
        width, start, end = move.customers * thickness, left[move.origin], right[move.target]
        left[move.origin], right[move.target] = start + width, end + width
        title = f"{move.origin.name} to {move.target.name}: {move.customers:,}"
        opacity = 0.2 if move.is_stay else 0.7
        drawn.append(FlowBand(start, end, width, move.origin.colour, opacity, title))
    return sorted(drawn, key=lambda band: -band.width)[:RIBBONS]


def _matrix(moves: list[ShownMove], origins: list[Node], targets: list[Node]) -> Matrix:
    counts = {(move.origin, move.target): move.customers for move in moves}

    def cell(origin: Node, target: Node) -> Cell:
        count = counts.get((origin.key, target.key), 0)
        return Cell(f"{count:,}" if count else MISSING, (count / origin.customers) ** 0.5 * 0.8)

    rows = [(origin.key, [cell(origin, target) for target in targets]) for origin in origins]
    return Matrix("Every move", [target.key for target in targets], rows)
