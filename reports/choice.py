"""Why this K: each method's curve with its own pick, and the silhouette plot."""

import math
from dataclasses import dataclass
from types import SimpleNamespace as Row

import numpy as np

from segmentry.profiles.wording import number
from segmentry.reports.charts import Chart, laned
from segmentry.reports.palette import PAPER
from segmentry.reports.scales import Scale
from segmentry.reports.stored import StoredRun
from segmentry.selection.stability_bars import STABLE

ACCENT = "#c2410c"

_METHODS = (
    # Its name in k_picks, its column and that column's error, its title, and how to read it.
    (
        "elbow",
        "wcss",
        None,
        "Elbow",
        "The spread within segments (WCSS) always falls. Look for the bend where it slows.",
    ),
    (
        "silhouette",
        "silhouette",
        "silhouette_se",
        "Silhouette",
        "Higher is better. Above 0.5 the groups stand apart; near 0.25 they shade into each other.",
    ),
    (
        "gap",
        "gap",
        "gap_se",
        "Gap statistic",
        "How much tighter the segments are than in data with no groups. It picks the first K "
        "within one standard error (the bars) of the next.",
    ),
    (
        "davies_bouldin",
        "davies_bouldin",
        None,
        "Davies-Bouldin",
        "Lower is better: how much each segment overlaps its nearest neighbour.",
    ),
    (
        "stability",
        "stability",
        None,
        "Stability",
        f"How well the weakest segment survives resampling. From {STABLE} (dashed) it is stable.",
    ),
    (
        "calinski_harabasz",
        "calinski_harabasz",
        None,
        "Calinski-Harabasz",
        "Higher is better: the spread between segments against the spread within them.",
    ),
)


@dataclass(frozen=True)
class Method:
    title: str
    pick: str
    reading: str
    chart: Chart


def methods(stored: StoredRun, tried: list[Row]) -> list[Method]:
    """Each method that has a curve over the rows of `k_selection`."""
    picks = {row.method: row.k for row in stored.rows("k_picks")}
    found = []
    for method, column, error, title, reading in _METHODS:
        curve = {row.k: getattr(row, column) for row in tried}
        curve = {
            k: value for k, value in curve.items() if value is not None and math.isfinite(value)
        }
        if len(curve) < 2:
            continue
        errors = {row.k: getattr(row, error) for row in tried if error and getattr(row, error)}
        pick = picks.get(method)
        said = f"picks {pick}" if pick else "no elbow" if method == "elbow" else "no pick"
        if method == "gap" and picks.get("largest_gap") not in (None, pick):
            said += f", largest at {picks['largest_gap']}"
        values = ", ".join(f"{number(value)} at {k}" for k, value in curve.items())
        reach = [value + side * errors.get(k, 0) for k, value in curve.items() for side in (-1, 1)]
        chart = Chart(
            Scale.counting(tried[0].k, tried[-1].k, "Number of segments, K"),
            Scale.around([*reach, *{"stability": [STABLE], "elbow": [0.0]}.get(method, [])]),
            f"{title} by K, {said}: {values}.",
        )
        chart.upright(stored.run.k, "band")
        if method == "stability":
            chart.level(STABLE, "guide")
        _add_curve(chart, curve, errors, pick)
        found.append(Method(title, said, reading, chart))
    return found


def _add_curve(
    chart: Chart, curve: dict[int, float], errors: dict[int, float], pick: int | None
) -> None:
    if pick in curve:
        chart.dots([pick], [curve[pick]], "dot ring", ACCENT)
        chart.dots([pick], [curve[pick]], "dot hole", PAPER)
    chart.line(list(curve), list(curve.values()))
    for k in curve.keys() & errors.keys():
        low, high = curve[k] - errors[k], curve[k] + errors[k]
        ends = [k - 0.12, k + 0.12, k, k, k - 0.12, k + 0.12]
        chart.line(ends, [low, low, low, high, high, high], "line thin")
    chart.dots(list(curve), list(curve.values()))


def silhouette_plot(stored: StoredRun) -> Chart | None:
    curves = {row.segment_id: row.quantiles for row in stored.rows("silhouettes") if row.quantiles}
    segments = [row for row in stored.clusters if row.segment_id in curves]
    if len(segments) < 2:
        return None
    means = ", ".join(f"{row.name} {number(row.silhouette)}" for row in segments)
    chart = laned(
        Scale.around([-0.05, 0.75, *np.concatenate([*curves.values()])], "Silhouette"),
        [row.key for row in segments],
        f"The silhouettes of each segment's members. Means: {means}.",
    )
    for lane, row in enumerate(segments):
        values = curves[row.segment_id]
        depths = np.linspace(-lane - 0.08, -lane - 0.92, len(values))
        chart.line([0, *values, 0], [depths[0], *depths, depths[-1]], "area", row.key.colour)
    chart.upright(0, "line thin")
    total = sum((row.silhouette or 0) * row.customers for row in segments)
    chart.upright(total / stored.run.clustered, "guide")
    return chart
