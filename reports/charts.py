"""Charts as data. templates/parts.html draws them.

Shapes lie in a square of `SIZE` units that stretches to the room available, while labels are HTML
and keep their size.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from segmentry.profiles.axes import Axis
from segmentry.reports.palette import INK, Key, shade
from segmentry.reports.scales import Scale

SIZE = 1000
PIN_ROOM = 0.08
CROWD = 250
"""Above this many, dots are drawn small."""
CELLS = 1600
"""The most cells that a matrix shows, which bounds the page's size."""


@dataclass(frozen=True)
class Shape:
    style: str
    """Its CSS class."""
    path: str
    colour: str = INK
    opacity: float | None = None
    title: str = ""


@dataclass
class Chart:
    x: Scale
    y: Scale
    alt: str
    shapes: list[Shape] = field(default_factory=list)
    lanes: Sequence[Key] = ()
    """Segments that each have a row of the chart, from the top down, in place of a y axis."""
    pins: list[tuple[float, float, Key]] = field(default_factory=list)

    def points(self, xs: ArrayLike, ys: ArrayLike) -> list[tuple[int, int]]:
        across = np.rint(self.x.axis.place(xs) * SIZE).astype(int)
        down = np.rint((1 - self.y.axis.place(ys)) * SIZE).astype(int)
        return list(zip(across.tolist(), down.tolist(), strict=True))

    def line(self, xs: ArrayLike, ys: ArrayLike, style: str = "line", colour: str = INK) -> None:
        path = "M" + " ".join(f"{x},{y}" for x, y in self.points(xs, ys))
        self.shapes.append(Shape(style, path, colour))

    def dots(self, xs: ArrayLike, ys: ArrayLike, style: str = "dot", colour: str = INK) -> None:
        """A dot is a line of no length with round ends, which stays round when stretched."""
        path = "".join(f"M{x},{y}h.1" for x, y in self.points(xs, ys))
        self.shapes.append(Shape(style, path, colour))

    def pin(self, x: float, y: float, key: Key) -> None:
        """Puts a segment's number at a point, unless it would cover another's."""
        across, up = float(self.x.axis.place(x)), float(self.y.axis.place(y))
        if all(max(abs(across - a), abs(up - b)) > PIN_ROOM for a, b, _ in self.pins):
            self.pins.append((across, up, key))

    def pin_ends(self, ends: list[tuple[float, Key]]) -> None:
        """Puts numbers right of their lines' ends, moved apart where they would overlap."""
        ends = sorted(ends, key=lambda end: end[0])
        true, steps = self.y.axis.place([y for y, _ in ends]), np.arange(len(ends)) * PIN_ROOM
        # Halfway between pushing a crowd up and pushing it down.
        low = true - steps
        apart = (np.maximum.accumulate(low) + np.minimum.accumulate(low[::-1])[::-1]) / 2
        ups = np.maximum(apart, PIN_ROOM / 2) + steps
        if (np.abs(ups - true) <= 2 * PIN_ROOM).all() and (ups <= 1).all():
            self.pins += [(0.96, up, key) for up, (_, key) in zip(ups.tolist(), ends, strict=True)]
            return
        for y, key in reversed(ends):  # Too many to stay near their lines, so some go without.
            self.pin(self.x.axis.high - 0.04 * (self.x.axis.high - self.x.axis.low), y, key)

    def upright(self, x: float, style: str, colour: str = INK) -> None:
        self.line([x, x], [self.y.axis.low, self.y.axis.high], style, colour)

    def level(self, y: float, style: str) -> None:
        self.line([self.x.axis.low, self.x.axis.high], [y, y], style)


def laned(x: Scale, keys: Sequence[Key], alt: str) -> Chart:
    """A chart in which lane i, from the top, lies between y = -i - 1 and y = -i."""
    return Chart(x, Scale(Axis(-len(keys), 0)), alt, lanes=keys)


def ribbon(start: tuple[float, float], end: tuple[float, float], *, downward: bool = False) -> str:
    """The path of a band from a span of the left or top edge to a span of the opposite one."""
    (a, b), (c, d) = ([round(share * SIZE, 1) for share in span] for span in (start, end))
    half = SIZE // 2
    corners = [(0, a), (half, a), (half, c), (SIZE, c), (SIZE, d), (half, d), (half, b), (0, b)]
    points = [f"{y:g},{x:g}" if downward else f"{x:g},{y:g}" for x, y in corners]
    return "M{}C{} {} {}L{}C{} {} {}Z".format(*points)


@dataclass(frozen=True)
class Cell:
    text: str
    lean: float = 0.0
    """From -1, far below the rest, to 1, far above."""

    @property
    def colour(self) -> str:
        return shade(self.lean)


@dataclass(frozen=True)
class Matrix:
    """A shaded table with a column for each segment."""

    columns: Sequence[Key]
    rows: Sequence[tuple[str | Key, Sequence[Cell]]]

    @property
    def is_slim(self) -> bool:
        """Whether a row fits across a phone."""
        longest = max((len(cell.text) for _, cells in self.rows for cell in cells), default=0)
        return len(self.columns) * (longest + 1) <= 32 and len(self.columns) <= 7

    @property
    def shown(self) -> Sequence[tuple[str | Key, Sequence[Cell]]]:
        return self.rows[: CELLS // len(self.columns)]


EVERYONE = Key("All", "customers", "#e8eaee")
