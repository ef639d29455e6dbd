"""Slides in matplotlib. It sets no global style, and a user's text is never read as mathtext."""

import textwrap
from collections.abc import Sequence
from functools import singledispatch
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from segmentry.reports.charts import Cell, Chart, Mark, Matrix
from segmentry.reports.cohorts import CohortGrid
from segmentry.reports.flow_chart import FlowChart
from segmentry.reports.palette import INK, PAPER, Key, text_on
from segmentry.reports.scales import Scale
from segmentry.reports.slides import SegmentBars, Slide
from segmentry.reports.svg import placed_pins

INCHES = (10, 5.625)
"""16 by 9."""
SOFT, RULE, FAINT = "#566173", "#aab1bc", "#e6eaf0"
MOST_ROWS = 21
"""Of a matrix. More would not be legible on a slide."""
_LINES = {
    # Width, opacity and dashes.
    "line": (2.2, 1, "-"),
    "line thin": (1, 1, "-"),
    "median": (2, 1, "-"),
    "guide": (1.1, 0.65, (0, (3, 3))),
    "band": (26, 0.08, "-"),
    "band slim": (8, 0.12, "-"),
}
_DOTS = {"dot small": 4.5, "dot": 6.5, "dot large": 7.5, "dot hole": 14, "dot ring": 19}


def draw(slide: Slide, ax: Axes | None = None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=INCHES, layout=_layout())[1]
    for side in ("top", "right", "left"):
        ax.spines[side].set_visible(False)
    ax.spines["bottom"].set_color(RULE)
    ax.tick_params(length=0, labelsize=_points(ax, 11), labelcolor=SOFT, pad=5)
    ax.grid(visible=False)
    ax.set_axisbelow(True)
    _draw(slide.data, ax)
    _add_title(ax, slide)
    return ax


def save(slide: Slide, path: Path) -> None:
    """To a file in which, unless it is a PNG, text stays text."""
    figure = Figure(INCHES, dpi=160, layout=_layout())
    draw(slide, figure.subplots())
    with rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
        figure.savefig(path, facecolor=PAPER)


def _layout() -> ConstrainedLayoutEngine:
    return ConstrainedLayoutEngine(h_pad=0.16, w_pad=0.2)


def _width(ax: Axes) -> float:
    """In inches, with its labels."""
    return float(ax.bbox.width / ax.figure.dpi / 0.78)


def _points(ax: Axes, size: float) -> float:
    """A font size for a slide, made smaller in a panel."""
    return size * float(np.clip(_width(ax) / INCHES[0], 0.7, 1))


def _room(ax: Axes) -> float:
    """About how many points wide the plot will be, right of its labels, once it is laid out."""
    labels = [label.get_window_extent().width for label in ax.get_yticklabels()]
    # In a panel, its neighbours' labels take room too.
    width = _width(ax) * 72 * (1 if _width(ax) > 0.8 * INCHES[0] else 0.85)
    return max(width - max(labels, default=0) / float(ax.figure.dpi) * 72 - 50, 100)


def _add_title(ax: Axes, slide: Slide) -> None:
    """The title and the note stand on the left, over the plot, and wrap to its width."""
    room = _room(ax)
    large, small = _points(ax, 16), _points(ax, 10.5)
    lines = textwrap.wrap(slide.note, max(20, int(room / small / 0.56)))
    title = textwrap.fill(slide.title, max(20, int(room / large / 0.61)))
    pad = 12 + len(lines) * small * 1.25
    ax.set_title(title, x=0, ha="left", pad=pad, size=large, weight="bold", color=INK)
    ax.title.set_parse_math(False)
    if lines:
        ax.annotate(
            "\n".join(lines),
            (0, 1),
            (0, 6),
            va="bottom",
            size=small,
            color=SOFT,
            xycoords="axes fraction",
            textcoords="offset points",
            parse_math=False,
        )


def _label_ticks(axis: DrawnAxis, places: Sequence[float], labels: Sequence[str]) -> None:
    axis.set_ticks(places, labels, parse_math=False)
    axis.set_ticks([], minor=True)


def _named(key: Key, width: int = 26) -> str:
    return textwrap.fill(key.name, width, max_lines=3, placeholder="…")


def _chip(
    ax: Axes, key: Key, x: float, y: float, *, in_data: bool = True, size: float = 10
) -> None:
    ax.text(
        x,
        y,
        key.mark,
        transform=ax.transData if in_data else ax.transAxes,
        ha="center",
        va="center",
        size=_points(ax, size),
        weight="bold",
        color=text_on(key.colour),
        bbox={"boxstyle": "round,pad=0.3", "facecolor": key.colour, "edgecolor": PAPER},
    )


@singledispatch
def _draw(data: object, ax: Axes) -> None:
    raise NotImplementedError


@_draw.register
def _draw_chart(chart: Chart, ax: Axes) -> None:
    _set_scale(ax, ax.xaxis, chart.x)
    _set_scale(ax, ax.yaxis, chart.y)
    ax.set_xlim(chart.x.axis.low, chart.x.axis.high)
    ax.set_ylim(chart.y.axis.low, chart.y.axis.high)
    ax.tick_params(axis="x", length=3, color=RULE)
    for order, mark in enumerate(chart.marks):
        _draw_mark(ax, chart, mark, 2 + order / len(chart.marks))
    for pin in placed_pins(chart):
        _chip(ax, pin.key, pin.across, pin.up, in_data=False)
    if chart.lanes:
        _label_lanes(ax, chart.lanes, -0.6)
        ax.hlines(-np.arange(1, len(chart.lanes)), *ax.get_xlim(), color=FAINT, linewidth=0.8)
    else:
        ax.grid(axis="y", color=FAINT, linewidth=0.8)
    if chart.legend:
        _add_legend(ax, chart.legend)


def _set_scale(ax: Axes, axis: DrawnAxis, scale: Scale) -> None:
    offset = scale.axis.log_offset
    if offset is not None:
        floor = (scale.axis.low + offset) / 2
        functions = (lambda x: np.log(np.maximum(x + offset, floor)), lambda x: np.exp(x) - offset)
        (ax.set_xscale if axis is ax.xaxis else ax.set_yscale)("function", functions=functions)
    _label_ticks(axis, [value for value, _ in scale.ticks], [text for _, text in scale.ticks])
    title = textwrap.fill(scale.title, 90 if axis is ax.xaxis else 48)
    axis.set_label_text(title, size=_points(ax, 11.5), color=SOFT, parse_math=False)


def _draw_mark(ax: Axes, chart: Chart, mark: Mark, order: float) -> None:
    """As on the page, values beyond an axis are drawn at its end."""
    xs = np.clip(mark.xs, chart.x.axis.low, chart.x.axis.high)
    ys = np.clip(mark.ys, chart.y.axis.low, chart.y.axis.high)
    if mark.style == "boxes":
        corners = np.stack(
            [xs.reshape(-1, 2)[:, [0, 1, 1, 0]], ys.reshape(-1, 2)[:, [0, 0, 1, 1]]], -1
        )
        ax.add_collection(
            PolyCollection(
                list(corners),
                facecolor=mark.colour,
                alpha=mark.opacity,
                antialiased=False,
                linewidth=0,
                zorder=order,
            ),
            autolim=False,
        )
    elif mark.style == "area":
        ax.fill(xs, ys, color=mark.colour, linewidth=0, zorder=order)
    elif mark.style in _DOTS:
        size = _points(ax, _DOTS[mark.style])
        ax.plot(
            xs,
            ys,
            "o",
            color=mark.colour,
            markersize=size,
            markeredgewidth=0,
            zorder=order,
            clip_on=False,
        )
    else:
        width, opacity, dashes = _LINES[mark.style]
        ax.plot(
            xs,
            ys,
            color=mark.colour,
            linewidth=_points(ax, width),
            alpha=opacity,
            linestyle=dashes,
            solid_capstyle="butt",
            zorder=order,
        )


def _label_lanes(ax: Axes, keys: Sequence[Key], first: float) -> None:
    names = [_named(key, 26 if len(keys) <= 9 else 48) for key in keys]
    _label_ticks(ax.yaxis, [first - lane for lane in range(len(keys))], names)
    ax.tick_params(axis="y", labelcolor=INK, labelsize=_points(ax, min(12, 200 / len(keys))))


def _add_legend(ax: Axes, keys: Sequence[Key]) -> None:
    """Right of the plot, where it hides nothing."""
    handles = [
        Line2D([], [], color=key.colour, marker="s", markersize=9, linewidth=0) for key in keys
    ]
    legend = ax.legend(
        handles,
        [f"{key.mark}  {_named(key, 24 if len(keys) <= 9 else 40)}".strip() for key in keys],
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=_points(ax, min(11, 150 / len(keys))),
        labelcolor=INK,
        handletextpad=0.2,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


@_draw.register
def _draw_bars(data: SegmentBars, ax: Axes) -> None:
    sets = [bars for bars in (data.upper, data.lower) if bars]
    height, size = 0.78 / len(sets), min(11, 250 / len(sets) / len(data.upper))
    for place, bars in enumerate(sets):
        drawn = ax.barh(
            [-lane - (place - (len(sets) - 1) / 2) * height for lane in range(len(bars))],
            [bar.length for bar in bars],
            height * 0.94,
            color=[bar.key.colour for bar in bars],
            alpha=1 if bars is sets[-1] else 0.45,
        )
        for box, bar in zip(drawn, bars, strict=True):
            end = (max(bar.length, 0), box.get_y() + box.get_height() / 2)
            ax.annotate(
                bar.label,
                end,
                (5, 0),
                textcoords="offset points",
                va="center_baseline",
                size=_points(ax, size),
                color=INK,
                parse_math=False,
            )
    values = [bar.length for bars in sets for bar in bars]
    ax.set_xlim(min(0, *values), max(values) * 1.55)
    ax.set_ylim(0.5 - len(data.upper), 0.5)
    _label_lanes(ax, [bar.key for bar in data.upper], 0)
    ax.set_xticks([])
    ax.spines["bottom"].set_visible(False)
    ax.set_xlabel(data.caption, loc="left", size=_points(ax, 11.5), color=SOFT)


@_draw.register
def _draw_matrix(matrix: Matrix, ax: Axes) -> None:
    rows, count = matrix.rows[:MOST_ROWS], len(matrix.columns)
    labels = [label if isinstance(label, str) else label.name for label, _ in rows]
    _draw_cells(ax, [cells for _, cells in rows], labels, count)
    for column, key in enumerate(matrix.columns):
        ax.add_patch(
            Rectangle(
                (column + 0.02, len(rows) + 0.03),
                0.96,
                len(rows) * 0.022,
                color=key.colour,
                linewidth=0,
            )
        )
    ax.set_ylim(len(rows) * 1.022 + 0.03, 0)
    names = [key.name if key.mark.isdigit() else f"{key.mark} {key.name}" for key in matrix.columns]
    longest = max(len(word) for name in names for word in name.split())
    size = min(_points(ax, 11), _room(ax) / count / longest / 0.58)
    if is_crowded := size < 8:
        size, wrapped = _points(ax, min(9.5, 200 / count)), [_shortened(n, 28, 2) for n in names]
    else:
        wrapped = [_shortened(name, round(_room(ax) / count / size / 0.58), 6) for name in names]
    _label_ticks(ax.xaxis, [column + 0.5 for column in range(count)], wrapped)
    ax.tick_params(axis="x", labelcolor=INK, labelsize=size)
    for label in ax.get_xticklabels() if is_crowded else ():
        label.set(rotation=40, ha="right", rotation_mode="anchor")
    if len(matrix.rows) > len(rows):
        ax.set_xlabel(f"The first {len(rows)} of {len(matrix.rows)} rows", color=SOFT)


@_draw.register
def _draw_cohorts(grid: CohortGrid, ax: Axes) -> None:
    labels = [f"{own.label}{'†' * own.is_first}  ({own.customers:,})" for own in grid.lines]
    _draw_cells(ax, [line.cells for line in grid.lines], labels, len(grid.ages))
    _label_ticks(ax.xaxis, [at + 0.5 for at in range(len(grid.ages))], [*map(str, grid.ages)])
    ax.set_xlabel("Months later", size=_points(ax, 11.5), color=SOFT)
    ax.set_ylabel("First bought (customers)", size=_points(ax, 11.5), color=SOFT)


def _draw_cells(
    ax: Axes, rows: Sequence[Sequence[Cell]], labels: Sequence[str], columns: int
) -> None:
    tallest = min(12, 200 / len(rows))
    ax.set(xlim=(0, columns), ylim=(len(rows), 0))
    lines = 2 if len(rows) <= 9 else 1
    short = [_shortened(label, 44 // lines, lines) for label in labels]
    _label_ticks(ax.yaxis, [row + 0.5 for row in range(len(rows))], short)
    ax.tick_params(axis="y", labelcolor=INK, labelsize=_points(ax, min(11, tallest)))
    ax.spines["bottom"].set_visible(False)
    longest = max((len(cell.text) for cells in rows for cell in cells), default=1)
    size = min(_points(ax, tallest), _room(ax) / columns / longest / 0.68)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            colour = cell.colour if cell.lean else "#f6f7f9"
            ax.add_patch(
                Rectangle((column, row), 1, 1, facecolor=colour, edgecolor=PAPER, linewidth=1.5)
            )
            ax.text(
                column + 0.5,
                row + 0.5,
                cell.text,
                ha="center",
                va="center_baseline",
                size=size,
                color=INK,
                parse_math=False,
                in_layout=False,
            )


def _shortened(text: str, width: int, lines: int) -> str:
    wrapped = textwrap.wrap(text, width)
    return "\n".join(wrapped[:lines]) + "…" * (len(wrapped) > lines)


@_draw.register
def _draw_flow(flow: FlowChart, ax: Axes) -> None:
    xs = np.linspace(0, 1, 60)
    eased: NDArray[np.float64] = xs * xs * (3 - 2 * xs)
    for band in flow.bands:
        tops = band.start + (band.end - band.start) * eased
        ax.fill_between(
            xs, tops, tops + band.width, color=band.colour, alpha=band.opacity, linewidth=0
        )
    size = _points(ax, min(11, 130 / max(len(flow.origins), len(flow.targets))))
    for nodes, left, label_at, align in (
        (flow.origins, -0.025, -0.045, "right"),
        (flow.targets, 1, 1.045, "left"),
    ):
        for node in nodes:
            ax.add_patch(
                Rectangle(
                    (left, node.top), 0.025, node.height, color=node.key.colour, linewidth=0.5
                )
            )
            label = f"{_shortened(node.key.name, 34, 2)} ({node.customers:,})"
            ax.text(
                label_at,
                node.top + node.height / 2,
                label,
                ha=align,
                va="center",
                size=size,
                color=INK,
                parse_math=False,
            )
    ax.set(xlim=(-0.7, 1.7), ylim=(1, 0), xticks=[], yticks=[])
    ax.spines["bottom"].set_visible(False)
