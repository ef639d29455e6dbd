"""The first screen and the cards: who the customers are, which matter, and what to do next."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean

from segmentry.measures.builtin import RECENCY, TENURE
from segmentry.profiles.wording import counted, percent
from segmentry.reports import customer_tables
from segmentry.reports.movement import Movement, movement
from segmentry.reports.outlook import Outlook, outlook
from segmentry.reports.rows import DistributionRow, SegmentRow, UnclusteredRow
from segmentry.reports.stored import ShownMeasure, StoredRun
from segmentry.reports.svg import SvgPath, ribbon

STEPS = 3
MANY_INACTIVE = 0.1


@dataclass(frozen=True)
class Headline:
    text: str
    leaders: list[SegmentRow]
    """The segments that it speaks of."""


@dataclass(frozen=True)
class NextStep:
    segment: SegmentRow
    stake: str
    """Why it is worth acting on."""


@dataclass(frozen=True)
class FirstScreen:
    headline: Headline
    bands: list[SvgPath]
    steps: list[NextStep]
    movement: Movement | None
    outlook: Outlook | None
    top_spenders: SegmentRow | None
    """Without revenue, the segment that is highest on `spending_columns`, if there are any."""
    spending_columns: list[str]


@dataclass(frozen=True)
class SegmentsSection:
    measures: list[ShownMeasure]
    """The few that the table and the cards have room for."""
    examples: Mapping[int, list[ShownMeasure]]
    """Those that each segment's typical members are shown with."""


def first_screen(stored: StoredRun) -> FirstScreen:
    columns = [own.label for own in stored.once(customer_tables.spending_columns)]
    top = max(stored.clusters, key=lambda row: customer_tables.typical_spending(stored, row))
    return FirstScreen(
        headline(stored),
        share_bands(stored),
        next_steps(stored),
        stored.once(movement),
        stored.once(outlook),
        top_spenders=top if columns else None,
        spending_columns=columns,
    )


def segments_section(stored: StoredRun) -> SegmentsSection:
    if stored.is_orders or sum(own.is_feature for own in stored.measures) <= 3:
        return SegmentsSection(stored.telling(3), dict.fromkeys(stored.keys, stored.telling(3)))
    examples = {row.segment_id: customer_tables.spoken_of(stored, row) for row in stored.clusters}
    return SegmentsSection(customer_tables.most_spoken_of(stored), examples)


def headline(stored: StoredRun) -> Headline:
    """The fewest, most valuable segments that brought half of the revenue, if they stand out.

    It is in the past tense, because one of them may have stopped buying.
    """
    paying = [row for row in stored.clusters if row.revenue_share and row.customers]
    paying.sort(key=lambda row: -(row.revenue_share or 0) / row.customers)
    for count in range(1, len(paying)):
        customers = sum(row.customer_share for row in paying[:count])
        revenue = sum(row.revenue_share or 0 for row in paying[:count])
        if revenue >= 0.5 or count == len(paying) - 1:
            if 1.15 * customers <= revenue <= 1 and not stored.deficit:
                few = _together(stored.customer_percents, paying[:count], customers)
                much = _together(stored.revenue_percents, paying[:count], revenue)
                return Headline(f"{few} of customers brought {much} of revenue", paying[:count])
            break
    run = stored.run
    return Headline(f"{counted(run.customers, 'customer')} in {counted(run.k, 'segment')}", [])


def _together(said: Mapping[int, str], segments: list[SegmentRow], share: float) -> str:
    """The share of some segments, as a reader would add it up from the table."""
    parts = [said[row.segment_id].removesuffix("%") for row in segments]
    total = sum(int(part) for part in parts if part.isdigit())
    return f"{total}%" if 0 < total < 100 else percent(share)


def share_bands(stored: StoredRun) -> list[SvgPath]:
    """Bands that lead from each segment's share of customers to its share of revenue."""
    revenues = [max(row.revenue_share or 0, 0) for row in stored.segments]
    if not any(revenues):
        return []
    above = pairwise(accumulate((row.customer_share for row in stored.segments), initial=0))
    below = pairwise(accumulate((share / sum(revenues) for share in revenues), initial=0))
    return [
        SvgPath("area", ribbon(start, end, downward=True), row.key.colour, 0.28)
        for row, start, end in zip(stored.segments, above, below, strict=True)
    ]


def next_steps(stored: StoredRun) -> list[NextStep]:
    """The segments to act on first, each with what is at stake."""
    ahead = stored.once(outlook)
    steps = _by_risk(stored, ahead) if ahead and ahead.is_ranked else _by_role(stored)
    return with_inactive(stored, steps[:STEPS])


def _by_risk(stored: StoredRun, ahead: Outlook) -> list[NextStep]:
    """The most revenue at risk first. Those with none follow, by their expected revenue."""
    sums, roughly = ahead.segments, stored.money.roughly
    ranked = [row for row in stored.segments if row.action and row.segment_id in sums]
    ranked.sort(key=lambda row: -sums[row.segment_id].expected_spending)
    ranked.sort(key=lambda row: -sums[row.segment_id].revenue_at_risk)
    steps = []
    for row in ranked:
        own = sums[row.segment_id]
        stake = f"{roughly(own.revenue_at_risk)} of revenue at risk"
        if not own.revenue_at_risk:
            stake = f"{roughly(own.expected_spending)} of revenue expected"
        steps.append(NextStep(row, f"{counted(row.customers, 'customer')}, {stake}"))
    return steps


def _by_role(stored: StoredRun) -> list[NextStep]:
    """Without a forecast to go by: keep, win back, then grow."""
    ranked = [row for row in stored.clusters if row.customers and row.action]
    ranked.sort(key=lambda row: -(row.revenue_share or _distinctness(stored, row)))
    ranked.sort(key=lambda row: -customer_tables.typical_spending(stored, row))
    by_meaning = {row.meaning: row.by_segment for row in stored.measures if stored.is_orders}
    recency, tenure = by_meaning.get(RECENCY.name, {}), by_meaning.get(TENURE.name, {})
    away = [row for row in ranked if _is_away(recency.get(row.segment_id))]
    young = [
        row for row in ranked if row.segment_id in tenure and tenure[row.segment_id].rank < 0.35
    ]

    steps: dict[int, NextStep] = {}
    for row in [*ranked[:1], *away[:1], *[row for row in young if row not in away][:1], *ranked]:
        stake = counted(row.customers, "customer")
        if row.revenue_share:
            stake += f", {stored.revenue_percents[row.segment_id]} of revenue"
        if row in away:
            stake += f", away about {counted(round(recency[row.segment_id].median), 'day')}"
        steps.setdefault(row.segment_id, NextStep(row, stake))
    return list(steps.values())


def with_inactive(stored: StoredRun, steps: list[NextStep]) -> list[NextStep]:
    """Under --window-days those who stopped buying are in segment 0. If many, they get a step."""
    inactive = sum(row.customers for row in stored.rows(UnclusteredRow) if row.reason == "inactive")
    if inactive < MANY_INACTIVE * stored.run.customers:
        return steps
    days = stored.settings["window_days"]
    step = NextStep(
        stored.segments[-1], f"{counted(inactive, 'customer')} with no order in {days} days"
    )
    if any(own.segment == step.segment for own in steps):
        return [step if own.segment == step.segment else own for own in steps]
    return [*steps[: STEPS - 1], step]


def _is_away(recency: DistributionRow | None) -> bool:
    """For clearly longer than most, or for longer than most and for months."""
    return bool(recency and recency.rank > (0.5 if recency.median >= 120 else 0.62))


def _distinctness(stored: StoredRun, segment: SegmentRow) -> float:
    """Without revenue, a segment matters by its size and by how far it lies from the middle."""
    own = (measure.by_segment.get(segment.segment_id) for measure in stored.measures)
    return float(segment.customer_share * fmean([abs(row.rank - 0.5) for row in own if row] or [0]))
