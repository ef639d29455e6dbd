"""The segments' sizes over a run and those before it."""

from itertools import groupby
from types import SimpleNamespace as Row

from segmentry.reports.charts import Chart
from segmentry.reports.scales import Label, Scale
from segmentry.reports.stored import StoredRun
from segmentry.segments.axes import Axis
from segmentry.segments.wording import number, percent


def trends(stored: StoredRun) -> dict[str, Chart]:
    """Charts by title, with a line for each segment, those that have ended included."""
    runs = [next(rows) for _, rows in groupby(stored.history, key=lambda row: row.run_id)]
    if len(runs) < 2:
        return {}
    x, places = _timeline(runs)
    charts = {}
    kinds: list[tuple[str, str, Label, Label | None]] = [
        ("Customers", "customers", number, None),
        ("Share of revenue", "revenue_share", percent, percent),
    ]
    for title, column, spoken, tick in kinds:
        rows = [row for row in stored.history if getattr(row, column) is not None]
        if not rows:
            continue
        y = Scale.around([0, *(getattr(row, column) for row in rows)], label=tick)
        chart = charts[title] = Chart(x, y, f"{title} over the last {len(runs)} runs.")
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
                chart.pin(xs[-1] + (x.axis.high - x.axis.low) * 0.055, ys[-1], key)
    return charts


def _timeline(runs: list[Row]) -> tuple[Scale, dict[int, int]]:
    """The axis, and each run's place on it: by date, unless runs lack one or share one."""
    days = [row.as_of.toordinal() for row in runs if row.as_of]
    is_dated = len(set(days)) == len(runs)
    places = {row.run_id: days[i] if is_dated else i for i, row in enumerate(runs)}
    labels: dict[float, str] = {
        places[row.run_id]: f"{row.as_of.day} {row.as_of:%b %Y}"
        if is_dated
        else f"Run {row.run_id}"
        for row in [runs[-1], runs[0], runs[len(runs) // 2]]
    }
    first, last = min(places.values()), max(places.values())
    axis = Axis(first - (last - first) * 0.06, last + (last - first) * 0.11)
    return Scale.labelled(axis, "", labels), places
