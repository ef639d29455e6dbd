"""The page's charts as slides: the same data, each with a title and a line to read it by."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from segmentry.reports.breakdowns import breakdowns
from segmentry.reports.campaigns import campaigns_section
from segmentry.reports.charts import Chart, Matrix
from segmentry.reports.choice import MethodCurve, choice_section
from segmentry.reports.cohorts import CohortGrid, cohorts_section
from segmentry.reports.diagnostics import diagnostics_section
from segmentry.reports.flow_chart import FlowChart
from segmentry.reports.mix import mixes
from segmentry.reports.movement_section import movement_section
from segmentry.reports.outlook import outlook
from segmentry.reports.overview import headline
from segmentry.reports.palette import Key
from segmentry.reports.profiles import profiles_section
from segmentry.reports.stored import StoredRun

_SHADING = "Teal is higher and tan lower than overall"


@dataclass(frozen=True)
class Bar:
    key: Key
    length: float
    label: str


@dataclass(frozen=True)
class SegmentBars:
    """One or two bars for each segment. Of two, the upper is pale."""

    upper: list[Bar]
    lower: list[Bar]
    caption: str


@dataclass(frozen=True)
class Slide:
    title: str
    note: str
    data: Chart | Matrix | CohortGrid | FlowChart | SegmentBars
    subject: str = ""
    """What tells it from others of its kind, such as a measure's name."""


@dataclass(frozen=True)
class SlideKind:
    build: Callable[[StoredRun], list[Slide]]
    needs: str
    """What a run lacks if it has no such slide."""


def curve_slide(curve: MethodCurve, chosen: int) -> Slide:
    chart, kind = curve.chart, curve.kind
    unit = "Within-cluster sum of squares (WCSS)" if kind.method == "elbow" else kind.title
    return Slide(
        f"{kind.title}: {curve.pick}",
        f"{kind.reading} The band is the K in use, {chosen}.",
        replace(chart, y=replace(chart.y, title=unit)),
    )


def _curve(method: str) -> SlideKind:
    def build(stored: StoredRun) -> list[Slide]:
        section = stored.once(choice_section)
        curves = [own for own in section.curves if own.kind.method == method] if section else []
        return [curve_slide(curve, stored.run.k) for curve in curves]

    return SlideKind(build, "at least two values of K with this score: raise --k-max")


def _silhouettes(stored: StoredRun) -> list[Slide]:
    section = stored.once(choice_section)
    note = (
        "Each shape is a segment's members, from the best placed to the worst. Those below 0 lie "
        "nearer to another segment. The dashed line is the mean."
    )
    chart = section.silhouettes if section else None
    return [Slide("How well each customer fits their segment", note, chart)] if chart else []


def _sizes(stored: StoredRun) -> list[Slide]:
    customers, revenue = [], []
    for row in stored.segments:
        said = f"{stored.customer_percents[row.segment_id]} of customers ({row.customers:,})"
        customers.append(Bar(row.key, row.customer_share, said))
        if row.revenue_share is not None:
            share, money = stored.revenue_percents[row.segment_id], stored.money(row.revenue)
            said = f"{share} of revenue ({money})"
            revenue.append(Bar(row.key, row.revenue_share, said))
    day = stored.run.as_of
    note = f"As of {day.day} {day:%B %Y}." if day else ""
    caption = "Share of customers (pale) and of revenue" if revenue else "Share of customers"
    return [Slide(headline(stored).text, note, SegmentBars(customers, revenue, caption))]


def _profiles(stored: StoredRun) -> list[Slide]:
    matrix = stored.once(profiles_section).heat_map
    return [Slide("How the segments differ", f"Each segment's median. {_SHADING}.", matrix)]


def _distributions(stored: StoredRun) -> list[Slide]:
    note = "A solid mark is the segment's median, and the dashed line is that of all segments."
    return [
        Slide(
            f"{own.measure.label} in each segment",
            note,
            replace(own.chart, x=own.measure.scale(own.measure.axis)),
            own.measure.measure,
        )
        for own in stored.once(profiles_section).distributions
    ]


def _maps(stored: StoredRun) -> list[Slide]:
    note = "Each dot is a customer."
    if stored.run.clustered > len(stored.sample):
        note = (
            "Each cell has the colour of its commonest segment, and is darker where it is denser."
        )
    names = {own.label: own.measure for own in stored.measures}

    def subject(chart: Chart) -> str:
        labels = (scale.title.removesuffix(" (log scale)") for scale in (chart.y, chart.x))
        return " by ".join(names.get(label, label) for label in labels)

    return [Slide(own.title, note, own, subject(own)) for own in stored.once(profiles_section).maps]


def _movement(stored: StoredRun) -> list[Slide]:
    section, day = stored.once(movement_section), stored.previous_day
    if not (section and section.flow):
        return []
    then = f"{day.day} {day:%B %Y}" if day and not stored.is_rerun else "the run before"
    note = "The left is then and the right is now. Faint bands stayed in their segment."
    return [Slide(f"Who moved since {then}", note, section.flow)]


def _trends(stored: StoredRun) -> list[Slide]:
    section = stored.once(movement_section)
    if not (section and section.trends):
        return []
    note = "A grey band marks a run in which the segments were redrawn." * section.trends.has_refits
    return [
        Slide(f"{chart.title} over time", note, _with_y_title(chart, chart.title), chart.title)
        for chart in section.trends.charts
    ]


def _cohorts(stored: StoredRun) -> list[Slide]:
    section = stored.once(cohorts_section)
    if not section:
        return []
    notes = [
        "\N{DAGGER} Also holds any customers from before the source began."
        * section.retention.lines[0].is_first,
        "* The month had not ended." * section.is_unfinished,
    ]
    note = " ".join(filter(None, notes))
    return [
        Slide("Who buys in each later month, in %", note, section.retention, "retention"),
        Slide(section.revenue.title, note, section.revenue, "revenue"),
    ]


def _mix(stored: StoredRun) -> list[Slide]:
    note = f"{_SHADING}, by more than chance would explain."
    return [Slide(own.revenue.title, note, own.revenue, own.column) for own in stored.once(mixes)]


def _buyers(stored: StoredRun) -> list[Slide]:
    return [Slide(own.buyers.title, "", own.buyers, own.column) for own in stored.once(mixes)]


def _breakdowns(stored: StoredRun) -> list[Slide]:
    note = f"{_SHADING}, by more than chance would explain."
    return [
        Slide(f"Share of customers, by {own.attribute}", note, own.matrix, own.attribute)
        for own in stored.once(breakdowns)
    ]


def _outlook(stored: StoredRun) -> list[Slide]:
    found, roughly = stored.once(outlook), stored.money.roughly
    if not (found and found.segments):
        return []
    expected, at_risk = [], []
    for row in stored.segments:
        own = found.segments.get(row.segment_id)
        if own and (row.segment_id or own.expected_spending):
            spending, risk = own.expected_spending, own.revenue_at_risk
            expected.append(Bar(row.key, spending, f"{roughly(spending)} expected"))
            at_risk.append(Bar(row.key, risk, f"{roughly(risk)} at risk"))
    total, day = found.total, found.last_day
    title = f"{roughly(total.expected_spending)} is expected by {day.day} {day:%B %Y}"
    note = "New customers come on top of that."
    if total.spending_low is not None:
        low, high = roughly(total.spending_low, 2), roughly(total.spending_high, 2)
        note = f"Probably {low} to {high}. {note}"
    caption = "At risk: what they would spend at their usual pace, less what is expected"
    return [Slide(title, note, SegmentBars(at_risk, expected, caption))]


def _lifts(stored: StoredRun) -> list[Slide]:
    return [
        Slide(f'What "{own.campaign.campaign}" added', own.sentence, chart, own.campaign.campaign)
        for own in stored.once(campaigns_section)
        if (chart := own.chart)
    ]


def _forecast(stored: StoredRun) -> list[Slide]:
    found = stored.once(outlook)
    if not (found and found.check):
        return []
    chart, cut = found.check.chart, found.check.cut
    return [Slide(chart.title, f"Forecast with nothing after {cut.day} {cut:%B %Y}.", chart)]


def _restarts(stored: StoredRun) -> list[Slide]:
    chart = stored.once(diagnostics_section).restarts
    note = "When many starts end at the same low value, the result does not hang on luck."
    return [Slide(chart.title, note, _with_y_title(chart, "WCSS above the best"))] if chart else []


def _descent(stored: StoredRun) -> list[Slide]:
    chart = stored.once(diagnostics_section).descent
    note = "One start of k-means, as a demonstration. It is not the fit behind the segments."
    return [Slide(chart.title, note, _with_y_title(chart, "WCSS"))] if chart else []


def _with_y_title(chart: Chart, title: str) -> Chart:
    return replace(chart, y=replace(chart.y, title=chart.y.title or title))


CURVES = ("elbow", "silhouette", "gap", "davies_bouldin", "stability", "calinski_harabasz")
KINDS = {
    "sizes": SlideKind(_sizes, "segments"),
    "profiles": SlideKind(_profiles, "segments"),
    "distribution": SlideKind(_distributions, "segments"),
    "map": SlideKind(_maps, "at least two features"),
    "mix": SlideKind(_mix, "orders with a category or product column: see --describe-by"),
    "buyers": SlideKind(_buyers, "orders with a category or product column: see --describe-by"),
    "breakdown": SlideKind(_breakdowns, "--describe-by"),
    "cohorts": SlideKind(_cohorts, "orders with dates in at least three months"),
    "outlook": SlideKind(_outlook, "a forecast by which customers can be ranked"),
    "lift": SlideKind(_lifts, "a run whose orders cover a finished campaign with a hold-out"),
    "forecast": SlideKind(_forecast, "a forecast, and enough history to check it on"),
    "movement": SlideKind(_movement, "an earlier run in the same folder"),
    "trends": SlideKind(_trends, "a run of an earlier day in the same folder"),
    **{method: _curve(method) for method in CURVES},
    "silhouette_by_customer": SlideKind(_silhouettes, "at least two segments"),
    "restarts": SlideKind(_restarts, "a fit with at least two restarts"),
    "descent": SlideKind(_descent, "a fit of at least one iteration"),
}


def every_slide(stored: StoredRun) -> dict[str, Slide]:
    """By a name that is safe for a file. The first of a kind has the kind's name alone."""
    named: dict[str, Slide] = {}
    for kind, own in KINDS.items():
        for slide in own.build(stored):
            subject = "-".join(file_words(slide.subject))[:60]
            options = (kind, f"{kind}-{subject}", f"{kind}-{subject}-{len(named)}")
            named[next(name for name in options if name not in named)] = slide
    return named


def file_words(text: str) -> Sequence[str]:
    return re.findall(r"[^\W_]+", text.lower())
