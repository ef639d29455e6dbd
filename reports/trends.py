"""The segments' sizes over a run and those before it."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

from segmentry.profiles.axes import Axis
from segmentry.profiles.wording import MISSING, percent
from segmentry.reports.charts import Cell, Chart, Matrix, Pin
from segmentry.reports.palette import Key
from segmentry.reports.rows import PastSegmentRow
from segmentry.reports.scales import Label, Scale
from segmentry.reports.stored import StoredRun

TABLED_RUNS = 13
"""The most runs in the table of sizes. Of a longer history, it has every second, third..."""
DOTTED_RUNS = 16


@dataclass(frozen=True)
class Trend:
    chart: Chart
    latest: dict[Key, str]
    """Each current segment's value in this run."""


@dataclass(frozen=True)
class Trends:
    lines: list[Trend]
    sizes: Matrix
    has_ended: bool
    has_refits: bool

    @property
    def charts(self) -> list[Chart]:
        return [trend.chart for trend in self.lines]


@dataclass(frozen=True)
class _Timeline:
    """The runs that are shown, by id: one a day, the oldest first."""

    places: dict[int, int]
    """On the axis: by date, unless a run lacks one."""
    labels: dict[int, str]
    redrawn: list[int]

    @classmethod
    def of(cls, history: list[PastSegmentRow]) -> "_Timeline":
        runs = list({row.as_of or row.run_id: row for row in history}.values())
        days = {row.run_id: row.as_of for row in runs if row.as_of}
        places = {row.run_id: i for i, row in enumerate(runs)}
        labels = {row.run_id: f"Run {row.run_id}" for row in runs}
        if len(days) == len(runs):
            places = {run_id: day.toordinal() for run_id, day in days.items()}
            labels = {run_id: f"{day.day} {day:%b %Y}" for run_id, day in days.items()}
        redraws = {row.as_of or row.run_id for row in history if row.model_change == "redrawn"}
        redrawn = [row.run_id for row in runs[1:] if (row.as_of or row.run_id) in redraws]
        return cls(places, labels, redrawn)

    @property
    def scale(self) -> Scale:
        ids = list(self.places)
        ticks: dict[float, str] = {
            self.places[i]: self.labels[i] for i in (ids[-1], ids[0], ids[len(ids) // 2])
        }
        first, last = min(self.places.values()), max(self.places.values())
        axis = Axis(first - (last - first) * 0.06, last + (last - first) * 0.11)
        return Scale.labelled(axis, "", ticks)


def trends(stored: StoredRun) -> Trends | None:
    """A line for each segment, those that have ended included. A day's last run stands for it."""
    timeline = _Timeline.of(stored.history)
    if len(timeline.places) < 2:
        return None
    history = [row for row in stored.history if row.run_id in timeline.places]
    counts = {row.key: f"{row.customers:,}" for row in stored.segments}
    lines = [_trend(stored, timeline, "Customers", lambda row: row.customers, counts, None)]
    if all(row.revenue_share is not None for row in stored.segments):
        shares = {stored.keys[id_]: said for id_, said in stored.revenue_percents.items()}
        title = "Share of revenue"
        lines.append(_trend(stored, timeline, title, lambda r: r.revenue_share, shares, percent))
    has_ended = any(row.segment_id not in stored.keys for row in history)
    return Trends(lines, _sizes(stored, timeline), has_ended, bool(timeline.redrawn))


def _trend(
    stored: StoredRun,
    timeline: _Timeline,
    title: str,
    value_of: Callable[[PastSegmentRow], float | None],
    latest: dict[Key, str],
    tick: Label | None,
) -> Trend:
    lines: dict[Key, dict[int, float]] = {}
    for row in stored.history:
        if row.run_id in timeline.places and (value := value_of(row)) is not None:
            line = lines.setdefault(stored.every_key[row.segment_id], {})
            line[timeline.places[row.run_id]] = value
    y = Scale.around([0, *(max(0, *line.values()) for line in lines.values())], label=tick)
    alt = f"{title} over the last {len(timeline.places)} runs. Now: " + "; ".join(
        f"{key.name} {value}" for key, value in latest.items()
    )
    chart = Chart(title, timeline.scale, y, f"{alt}.", legend=list(latest))
    for run_id in timeline.redrawn:
        chart.upright(timeline.places[run_id], "band slim")
    for key, line in lines.items():
        xs, ys, is_current = list(line), list(line.values()), key in latest
        chart.line(xs, ys, "line" if is_current else "guide", key.colour)
        if len(timeline.places) <= DOTTED_RUNS or len(line) == 1:
            chart.dots(xs, ys, "dot" if is_current else "dot small", key.colour)
        if is_current:
            chart.pins.append(Pin(xs[-1], ys[-1], key, is_line_end=True))
    return Trend(chart, latest)


def _sizes(stored: StoredRun, timeline: _Timeline) -> Matrix:
    """The latest run first."""
    sizes = {(row.run_id, row.segment_id): f"{row.customers:,}" for row in stored.history}
    run_ids = list(timeline.places)[:: -ceil(len(timeline.places) / TABLED_RUNS)]
    rows = [
        (timeline.labels[run_id], [Cell(sizes.get((run_id, id_), MISSING)) for id_ in stored.keys])
        for run_id in run_ids
    ]
    return Matrix("Customers over time", list(stored.keys.values()), rows)
