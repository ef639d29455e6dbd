"""The segments' sizes over a run and those before it."""

from dataclasses import dataclass
from itertools import pairwise
from types import SimpleNamespace as Row

from segmentry.profiles.axes import Axis
from segmentry.profiles.wording import number, percent
from segmentry.reports.charts import Chart
from segmentry.reports.scales import Label, Scale
from segmentry.reports.stored import StoredRun

_KINDS: list[tuple[str, str, Label, Label | None]] = [
    # Its title, its column, and how a value is spoken and how a tick is labelled.
    ("Customers", "customers", number, None),
    ("Share of revenue", "revenue_share", percent, percent),
]


@dataclass(frozen=True)
class Trends:
    charts: dict[str, Chart]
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
    charts = {}
    for title, column, spoken, tick in _KINDS:
        rows = [row for row in history if getattr(row, column) is not None]
        if not rows:
            continue
        y = Scale.around([0, *(max(getattr(row, column), 0) for row in rows)], label=tick)
        chart = charts[title] = Chart(x, y, f"{title} over the last {len(runs)} runs.")
        for at in refits:
            chart.upright(at, "band slim")
        ends = []
        for id_, key in stored.every_key.items():
            line = {places[r.run_id]: getattr(r, column) for r in rows if r.segment_id == id_}
            if not line:
                continue
            xs, ys = list(line), list(line.values())
            chart.alt += f" {key.name} from {spoken(ys[0])} to {spoken(ys[-1])}."
            chart.line(xs, ys, "line" if id_ in stored.keys else "guide", key.colour)
            if len(runs) <= 16 or len(line) == 1:
                chart.dots(xs, ys, "dot" if id_ in stored.keys else "dot small", key.colour)
            if id_ in stored.keys:
                ends.append((ys[-1], key))
        chart.pin_ends(ends)
    return Trends(charts, any(row.segment_id not in stored.keys for row in history), bool(refits))


def _timeline(runs: list[Row]) -> tuple[Scale, dict[int, int]]:
    """The axis, and each run's place on it: by date, unless runs lack one."""
    is_dated = all(row.as_of for row in runs)
    places = {row.run_id: row.as_of.toordinal() if is_dated else i for i, row in enumerate(runs)}
    labels: dict[float, str] = {
        places[row.run_id]: f"{row.as_of.day} {row.as_of:%b %Y}"
        if is_dated
        else f"Run {row.run_id}"
        for row in [runs[-1], runs[0], runs[len(runs) // 2]]
    }
    first, last = min(places.values()), max(places.values())
    axis = Axis(first - (last - first) * 0.06, last + (last - first) * 0.11)
    return Scale.labelled(axis, "", labels), places
