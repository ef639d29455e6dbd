"""Why this K: the tests that each K passed, each method's curve, and the silhouette plot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from segmentry.profiles.wording import number
from segmentry.reports.charts import Chart, laned
from segmentry.reports.palette import PAPER
from segmentry.reports.scales import Scale
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import TableRow
from segmentry.selection.thresholds import FINER, OUTSIDE, STABLE, Criterion

ACCENT = "#c2410c"


@dataclass(frozen=True)
class TriedKRow(TableRow):
    TABLE = "k_selection"
    k: int
    wcss: float | None
    silhouette: float | None
    silhouette_se: float | None
    gap: float | None
    gap_se: float | None
    davies_bouldin: float | None
    calinski_harabasz: float | None
    stability: float | None
    smallest_share: float | None
    stability_se: float | None
    passed: str | None
    ruled_out_by: str | None


@dataclass(frozen=True)
class PickRow(TableRow):
    TABLE = "k_picks"
    method: str
    k: int | None


@dataclass(frozen=True)
class SilhouetteRow(TableRow):
    TABLE = "silhouettes"
    segment_id: int
    quantiles: list[float] | None


@dataclass(frozen=True)
class CurveKind:
    method: str
    """Its name in `k_picks`."""
    title: str
    reading: str
    column: str
    error_column: str | None = None


_KINDS = (
    CurveKind(
        "elbow",
        "Elbow",
        "The spread within segments (WCSS) always falls. Look for the bend where it slows.",
        "wcss",
    ),
    CurveKind(
        "silhouette",
        "Silhouette",
        "Higher is better. Above 0.5 the groups stand apart; near 0.25 they shade into each other.",
        "silhouette",
        "silhouette_se",
    ),
    CurveKind(
        "gap",
        "Gap statistic",
        "How much tighter the segments are than in data with no groups. It picks the first K "
        "within one standard error (the bars) of the next.",
        "gap",
        "gap_se",
    ),
    CurveKind(
        "davies_bouldin",
        "Davies-Bouldin",
        "Lower is better: how much each segment overlaps its nearest neighbour.",
        "davies_bouldin",
    ),
    CurveKind(
        "stability",
        "Stability",
        f"How well the weakest segment survives resampling. From {STABLE} (dashed) it is stable.",
        "stability",
        "stability_se",
    ),
    CurveKind(
        "calinski_harabasz",
        "Calinski-Harabasz",
        "Higher is better: the spread between segments against the spread within them.",
        "calinski_harabasz",
    ),
)


@dataclass(frozen=True)
class MethodCurve:
    kind: CurveKind
    pick: str
    chart: Chart


@dataclass(frozen=True)
class TestedK:
    """A row of the table that shows the rule at work."""

    k: int
    passed: set[str]
    ruled_out_by: str | None

    @property
    def outcome(self) -> str:
        said = {None: "Chosen", FINER: "A finer K passes", OUTSIDE: "Not a candidate"}
        return said.get(self.ruled_out_by) or f"Fails {self.ruled_out_by}"


@dataclass(frozen=True)
class ChoiceSection:
    tried: list[TriedKRow]
    tested: list[TestedK]
    """Empty for a run that was stored without its tests."""
    curves: list[MethodCurve]
    silhouettes: Chart | None
    criteria: tuple[Criterion, ...] = tuple(Criterion)


def choice_section(stored: StoredRun) -> ChoiceSection | None:
    tried = stored.rows(TriedKRow)
    picks = {row.method: row.k for row in stored.rows(PickRow)}
    curves, silhouettes = method_curves(tried, picks, stored.run.k), silhouette_plot(stored)
    tested = [
        TestedK(row.k, set(row.passed.split(", ")), row.ruled_out_by) for row in tried if row.passed
    ]
    return ChoiceSection(tried, tested, curves, silhouettes) if curves or silhouettes else None


def method_curves(
    tried: Sequence[TriedKRow], picks: Mapping[str, int | None], chosen: int
) -> list[MethodCurve]:
    """Each method that has a curve. It takes no stored run, so that `choose_k` can draw too."""
    found = []
    for kind in _KINDS:
        method, curve = kind.method, _column(tried, kind.column)
        if len(curve) < 2:
            continue
        errors = _column(tried, kind.error_column) if kind.error_column else {}
        errors = {k: error for k, error in errors.items() if error}
        pick = picks.get(method)
        said = f"picks {pick}" if pick else "no elbow" if method == "elbow" else "no pick"
        if method == "gap" and picks.get("largest_gap") not in (None, pick):
            said += f", largest at {picks['largest_gap']}"
        values = ", ".join(f"{number(value)} at {k}" for k, value in curve.items())
        reach = [value + side * errors.get(k, 0) for k, value in curve.items() for side in (-1, 1)]
        chart = Chart(
            kind.title,
            Scale.counting(tried[0].k, tried[-1].k, "Number of segments, K"),
            Scale.around([*reach, *{"stability": [STABLE], "elbow": [0.0]}.get(method, [])]),
            f"{kind.title} by K, {said}: {values}.",
        )
        chart.upright(chosen, "band")
        if method == "stability":
            chart.level(STABLE, "guide")
        _add_curve(chart, curve, errors, pick)
        found.append(MethodCurve(kind, said, chart))
    return found


def _column(tried: Sequence[TriedKRow], name: str) -> dict[int, float]:
    """A column's finite values, by K."""
    values = {row.k: getattr(row, name) for row in tried}
    return {k: value for k, value in values.items() if value is not None and math.isfinite(value)}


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
    curves = {row.segment_id: row.quantiles for row in stored.rows(SilhouetteRow) if row.quantiles}
    segments = [row for row in stored.clusters if row.segment_id in curves]
    if len(segments) < 2:
        return None
    means = ", ".join(f"{row.name} {number(row.silhouette)}" for row in segments)
    chart = laned(
        "Silhouettes by segment",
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
