"""The segments' sizes over a run and those before it."""

from dataclasses import dataclass
from itertools import pairwise

from segmentry.profiles.axes import Axis
from segmentry.profiles.wording import number, percent
from segmentry.reports.charts import Chart, Pin
from segmentry.reports.rows import PastSegmentRow
from segmentry.reports.scales import Label, Scale
from segmentry.reports.stored import StoredRun

_KINDS: list[tuple[str, str, Label, Label | None]] = [
    # Its title, its column, and how a value is spoken and how a tick is labelled.
    ("Customers", "customers", number, None),
    ("Share of revenue", "revenue_share", percent, percent),
]


@dataclass(frozen=True)
class Trends:
    charts: list[Chart]
    has_ended: bool
    has_refits: bool


def trends(stored: StoredRun) -> Trends | None:
    """A line for each segment, those that have ended included. A day's last run stands for it."""
    runs = list({row.as_of or row.run_id: row for row in stored.history}.values())
    if len(runs) < 2:
        return None
    x, places = _timeline(runs)
    history = [row for row in stored.history if row.run_id in places]
    refits = [places[b.run_id] for a, b in pairwise(runs) if a.model_run_id != b.model_run_id]
    charts = []
    for title, column, spoken, tick in _KINDS:
        rows = [row for row in history if getattr(row, column) is not None]
        if not rows:
            continue
        y = Scale.around([0, *(max(getattr(row, column), 0) for row in rows)], label=tick)
        lines = {
            key: {places[r.run_id]: getattr(r, column) for r in rows if r.segment_id == id_}
            for id_, key in stored.every_key.items()
        }
        alt = f"{title} over the last {len(runs)} runs." + "".join(
            f" {key.name} from {spoken(line[min(line)])} to {spoken(line[max(line)])}."
            for key, line in lines.items()
            if line
        )
        chart = Chart(title, x, y, alt, legend=list(stored.keys.values()))
        for at in refits:
            chart.upright(at, "band slim")
        for key, line in lines.items():
            if not line:
                continue
            xs, ys, is_current = list(line), list(line.values()), key in chart.legend
            chart.line(xs, ys, "line" if is_current else "guide", key.colour)
            if len(runs) <= 16 or len(line) == 1:
                chart.dots(xs, ys, "dot" if is_current else "dot small", key.colour)
            if is_current:
                chart.pins.append(Pin(xs[-1], ys[-1], key, is_line_end=True))
        charts.append(chart)
    return Trends(charts, any(row.segment_id not in stored.keys for row in history), bool(refits))


def _timeline(runs: list[PastSegmentRow]) -> tuple[Scale, dict[int, int]]:
    """The axis, and each run's place on it: by date, unless runs lack one."""
    days = {row.run_id: row.as_of for row in runs if row.as_of}
    is_dated = len(days) == len(runs)
    places = {r.run_id: days[r.run_id].toordinal() if is_dated else i for i, r in enumerate(runs)}
    labels: dict[float, str] = {
        places[row.run_id]: f"{days[row.run_id].day} {days[row.run_id]:%b %Y}"
        if is_dated
        else f"Run {row.run_id}"
        for row in [runs[-1], runs[0], runs[len(runs) // 2]]
    }
    first, last = min(places.values()), max(places.values())
    axis = Axis(first - (last - first) * 0.06, last + (last - first) * 0.11)
    return Scale.labelled(axis, "", labels), places
