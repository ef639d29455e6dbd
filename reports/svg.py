"""A chart's marks as SVG paths, which templates/parts.html puts on the page.

Paths lie in a square of `SIZE` units that stretches to the room available, while labels are HTML
and keep their size.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segmentry.reports.charts import Chart, Mark
from segmentry.reports.palette import Key

SIZE = 1000
PIN_ROOM = 0.08


@dataclass(frozen=True)
class SvgPath:
    style: str
    """Its CSS class."""
    path: str
    colour: str
    opacity: float | None = None
    title: str = ""


@dataclass(frozen=True)
class PlacedPin:
    """A pin in shares of the chart's width and height."""

    across: float
    up: float
    key: Key


def points(chart: Chart, xs: ArrayLike, ys: ArrayLike) -> list[tuple[int, int]]:
    across = np.rint(chart.x.axis.place(xs) * SIZE).astype(int)
    down = np.rint((1 - chart.y.axis.place(ys)) * SIZE).astype(int)
    return list(zip(across.tolist(), down.tolist(), strict=True))


def paths(chart: Chart) -> list[SvgPath]:
    return [SvgPath(m.style, _path(chart, m), m.colour, m.opacity) for m in chart.marks]


def _path(chart: Chart, mark: Mark) -> str:
    placed = points(chart, mark.xs, mark.ys)
    if mark.style == "boxes":
        corners = zip(placed[::2], placed[1::2], strict=True)
        return "".join(f"M{x},{y}H{far_x}V{far_y}H{x}Z" for (x, y), (far_x, far_y) in corners)
    if mark.style.startswith("dot"):
        # A dot is a line of no length with round ends, which stays round when stretched.
        return "".join(f"M{x},{y}h.1" for x, y in placed)
    return "M" + " ".join(f"{x},{y}" for x, y in placed)


def placed_pins(chart: Chart) -> list[PlacedPin]:
    """The pins that have room, with those at the ends of lines moved apart."""
    pins = chart.pins
    if any(pin.is_line_end for pin in pins):
        pins = sorted(pins, key=lambda pin: -pin.y)
        if ups := _spread(chart.y.axis.place([pin.y for pin in reversed(pins)])):
            return [PlacedPin(0.96, up, pin.key) for up, pin in zip(ups, pins[::-1], strict=True)]
    placed: list[PlacedPin] = []
    for pin in pins:
        across = 0.96 if pin.is_line_end else float(chart.x.axis.place(pin.x))
        up = float(chart.y.axis.place(pin.y))
        if all(max(abs(across - own.across), abs(up - own.up)) > PIN_ROOM for own in placed):
            placed.append(PlacedPin(across, up, pin.key))
    return placed


def _spread(heights: ArrayLike) -> list[float]:
    """Rising heights moved until pins at them do not overlap. Empty if they would stray too far."""
    true = np.asarray(heights, dtype=float)
    steps = np.arange(len(true)) * PIN_ROOM
    # Halfway between pushing a crowd up and pushing it down.
    low = true - steps
    apart = (np.maximum.accumulate(low) + np.minimum.accumulate(low[::-1])[::-1]) / 2
    ups = np.maximum(apart, PIN_ROOM / 2) + steps
    is_near = (np.abs(ups - true) <= 2 * PIN_ROOM).all() and (ups <= 1).all()
    return list(ups.tolist()) if is_near else []


def ribbon(start: tuple[float, float], end: tuple[float, float], *, downward: bool = False) -> str:
    """The path of a band from a span of the left or top edge to a span of the opposite one."""
    (a, b), (c, d) = ([round(share * SIZE, 1) for share in span] for span in (start, end))
    half = SIZE // 2
    corners = [(0, a), (half, a), (half, c), (SIZE, c), (SIZE, d), (half, d), (half, b), (0, b)]
    placed = [f"{y:g},{x:g}" if downward else f"{x:g},{y:g}" for x, y in corners]
    return "M{}C{} {} {}L{}C{} {} {}Z".format(*placed)
