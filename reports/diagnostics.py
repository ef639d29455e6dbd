"""How the fit went: its descent, its restarts and its drift."""

from dataclasses import dataclass, replace

from segmentry import sql
from segmentry.profiles.wording import number
from segmentry.reports.charts import Chart
from segmentry.reports.palette import Key
from segmentry.reports.sample_views import IterationRow, OpinionChart, Replay, SampleView
from segmentry.reports.scales import Scale
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import TableRow

STOP_REASONS = {
    "no_change": "no customer changed segment",
    "center_shift": "the centres had all but stopped moving",
    "wcss_change": "WCSS had all but stopped falling",
    "max_iter": "it reached the cap on iterations, before it had settled",
    "time_limit": "it reached the time limit, before it had settled",
}
_DRIFT = {
    "loss_of_fit": ("Loss of fit", ".1%"),
    "population_stability": ("Population stability", ".3f"),
    "share_change": ("Change in share", ".1%"),
    "centre_movement": ("Centre movement", ".2f"),
    "outlier_change": ("Change in the share of outliers", ".1%"),
}
DRIFT_ROWS = 30


@dataclass(frozen=True)
class RestartRow(TableRow):
    TABLE = "fit_restarts"
    wcss: float


@dataclass(frozen=True)
class OpinionsRunRow(TableRow):
    """A row of sql/reports/opinions_run.sql."""

    run_id: int


@dataclass(frozen=True)
class DriftRow(TableRow):
    TABLE = "drift"
    measure: str
    feature: str | None
    segment_id: int | None
    value: float
    threshold: float
    drifted: bool


@dataclass(frozen=True)
class ShownDrift:
    measure: str
    subject: str | Key
    value: str
    threshold: str
    fill: float
    """The value as a share of its threshold."""
    drifted: bool


@dataclass(frozen=True)
class DiagnosticsSection:
    stop_reason: str | None
    replay: Replay | None
    descent: Chart | None
    restarts: Chart | None
    opinions: list[OpinionChart]
    opinions_run_id: int
    drift: list[ShownDrift]


def diagnostics_section(stored: StoredRun) -> DiagnosticsSection:
    iterations, sample = stored.rows(IterationRow), SampleView(stored)
    asked = _run_with_opinions(stored)
    return DiagnosticsSection(
        STOP_REASONS.get(stored.run.stop_reason or ""),
        sample.replay(iterations),
        descent(iterations),
        restarts(stored),
        (sample if asked is stored else SampleView(asked)).opinions(),
        asked.tables.run_id,
        drift(stored),
    )


def _run_with_opinions(stored: StoredRun) -> StoredRun:
    """A run that keeps its model does not ask the other methods again."""
    earlier = stored.tables.query(OpinionsRunRow, sql.load("reports/opinions_run"))
    if not earlier or earlier[0].run_id == stored.tables.run_id:
        return stored
    return StoredRun(replace(stored.tables, run_id=earlier[0].run_id))


def descent(iterations: list[IterationRow]) -> Chart | None:
    if len(iterations) < 2:
        return None
    steps, wcss = [row.iteration for row in iterations], [row.wcss for row in iterations]
    alt = f"WCSS falls from {number(wcss[0])} to {number(wcss[-1])} in {steps[-1]} iterations."
    chart = Chart(
        "WCSS by iteration", Scale.counting(0, steps[-1], "Iteration"), Scale.around(wcss), alt
    )
    chart.line(steps, wcss)
    if len(steps) <= 30:
        chart.dots(steps, wcss)
    return chart


def restarts(stored: StoredRun) -> Chart | None:
    wcss = sorted(row.wcss for row in stored.rows(RestartRow))
    if len(wcss) < 2 or not wcss[0]:
        return None
    above = [value / wcss[0] - 1 for value in wcss]
    chart = Chart(
        "Spread over restarts",
        Scale.counting(1, len(wcss), "Restarts, best first"),
        Scale.around([-0.0005, 0.01, *above], label=lambda share: f"{share * 100:.4g}%"),
        f"The worst of {len(wcss)} restarts ended {above[-1]:.2%} above the best.",
    )
    chart.dots(range(1, len(wcss) + 1), above, "dot large")
    return chart


def drift(stored: StoredRun) -> list[ShownDrift]:
    """Every measure that is past its threshold and, of each other kind, the nearest to it."""
    labels = {row.measure: row.label for row in stored.measures}
    found = []
    for row in stored.rows(DriftRow):
        title, form = _DRIFT[row.measure]
        subject = (
            labels.get(row.feature or "", "")
            if row.segment_id is None
            else stored.every_key.get(row.segment_id, "")
        )
        sign = "+" if row.measure.endswith("change") else ""
        fill = abs(row.value) / row.threshold if row.threshold else 0
        value, threshold = format(row.value, f"{sign}z{form}"), format(row.threshold, form)
        found.append(ShownDrift(title, subject, value, threshold, fill, row.drifted))
    found.sort(key=lambda row: -row.fill)
    nearest = {own.measure: own for own in reversed(found)}
    return [own for own in found if own.drifted or own is nearest[own.measure]][:DRIFT_ROWS]
