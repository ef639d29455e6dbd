"""Charts as data, in real units. svg.py draws them for the page, and matplotlib for figures."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segmentry.profiles.axes import Axis
from segmentry.reports.palette import INK, Key, shade
from segmentry.reports.scales import Scale

CROWD = 250
"""Above this many, dots are drawn small."""
CELLS = 1600
"""The most cells that a matrix shows, which bounds the page's size."""

LineStyle = Literal["line", "line thin", "median", "guide", "band", "band slim", "area"]
"""A guide is dashed, a band is wide and faint, and an area is filled."""
DotStyle = Literal["dot", "dot small", "dot large", "dot ring", "dot hole"]
"""A hole is drawn on top of a ring."""


@dataclass(frozen=True)
class Mark:
    """A line through points, a dot at each, or boxes between each two opposite corners."""

    style: LineStyle | DotStyle | Literal["boxes"]
    xs: NDArray[np.float64]
    ys: NDArray[np.float64]
    colour: str
    opacity: float | None = None


@dataclass(frozen=True)
class Pin:
    """A segment's number at a point."""

    x: float
    y: float
    key: Key
    is_line_end: bool = False
    """Then it stands right of the point, and may move up or down to make room."""


@dataclass(frozen=True)
class Chart:
    """Two scales and the marks between them, which its methods add in drawing order."""

    title: str
    x: Scale
    y: Scale
    alt: str
    """What it shows, for a reader who cannot see it."""
    legend: Sequence[Key] = ()
    """What its colours stand for."""
    lanes: Sequence[Key] = ()
    """Segments that each have a row of the chart, from the top down, in place of a y axis."""
    marks: list[Mark] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)

    def line(
        self, xs: ArrayLike, ys: ArrayLike, style: LineStyle = "line", colour: str = INK
    ) -> None:
        self.marks.append(Mark(style, _floats(xs), _floats(ys), colour))

    def dots(
        self, xs: ArrayLike, ys: ArrayLike, style: DotStyle = "dot", colour: str = INK
    ) -> None:
        self.marks.append(Mark(style, _floats(xs), _floats(ys), colour))

    def boxes(
        self,
        across: tuple[ArrayLike, ArrayLike],
        up: tuple[ArrayLike, ArrayLike],
        colour: str,
        opacity: float | None = None,
    ) -> None:
        """Rectangles, such as bars, from their (lefts, rights) and (bottoms, tops)."""
        sides = np.array(np.broadcast_arrays(*map(np.atleast_1d, (*across, *up))), dtype=float)
        self.marks.append(Mark("boxes", sides[:2].T.ravel(), sides[2:].T.ravel(), colour, opacity))

    def upright(self, x: float, style: LineStyle, colour: str = INK) -> None:
        self.line([x, x], [self.y.axis.low, self.y.axis.high], style, colour)

    def level(self, y: float, style: LineStyle) -> None:
        self.line([self.x.axis.low, self.x.axis.high], [y, y], style)


def _floats(values: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(values, dtype=np.float64)


def laned(title: str, x: Scale, keys: Sequence[Key], alt: str) -> Chart:
    """A chart in which lane i, from the top, lies between y = -i - 1 and y = -i."""
    return Chart(title, x, Scale(Axis(-len(keys), 0)), alt, lanes=keys)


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

    title: str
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
