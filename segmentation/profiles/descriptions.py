"""A segment in one sentence."""

from collections.abc import Collection

from segmentry.measures.builtin import CORE, FREQUENCY, RECENCY, SPENDING, TENURE
from segmentry.measures.measure import Unit
from segmentry.profiles.statistics import MeasureProfile
from segmentry.profiles.traits import Trait, traits_of
from segmentry.profiles.wording import amount, counted, in_currency, listed, number, percent


def describe(profiles: list[MeasureProfile], segment_id: int, ruled_by: Collection[str]) -> str:
    """The segment's median member beside the median customer, first on the features of its rule."""
    if not any(segment_id in profile.spreads for profile in profiles):
        return "Nobody is in this segment at present."
    units = {p.name: p for p in profiles if p.measure and segment_id in p.spreads}
    if SPENDING.name in units:
        further = [t for t in traits_of(profiles, segment_id) if t.profile.meaning not in CORE]
        return " ".join([_buying(units, segment_id), *map(_beside_everyone, further[:2])])
    traits = traits_of(profiles, segment_id)
    traits = sorted(traits, key=lambda trait: trait.profile.name not in ruled_by)[:3]
    compared = [trait for trait in traits if trait.median != trait.profile.overall.median]
    parts = [_standing(trait, is_first=trait in compared[:1]) for trait in traits]
    return f"A typical member has {listed(parts)}." if parts else "These customers are all alike."


def _beside_everyone(trait: Trait) -> str:
    profile = trait.profile
    show = percent if profile.unit is Unit.SHARE else number
    label = profile.measure.label if profile.measure else profile.name
    return (
        f"{label}: {show(trait.median)}, against {show(profile.overall.median)} for all customers."
    )


def _standing(trait: Trait, *, is_first: bool) -> str:
    level, overall = trait.levels()[0], trait.profile.overall.median
    against = f"against {number(overall)}{' for all customers' if is_first else ''}"
    if trait.median == 0 == trait.profile.overall.minimum:
        return trait.absent + (f" ({against})" if overall else "")
    if trait.median == overall:
        return f"the usual {trait.words} ({number(overall)})"
    if trait.words == "age":
        return f"an age of {number(trait.median)} ({against})"
    if trait.since:
        return f"{number(trait.median)} {trait.words} ({against})"
    return f"{level} {trait.words} ({number(trait.median)}, {against})"


def _buying(units: dict[str, MeasureProfile], segment_id: int) -> str:
    spending, orders, since_first = (
        units[own.name].spreads[segment_id].median if own.name in units else 0
        for own in (SPENDING, FREQUENCY, TENURE)
    )
    spent = f"has spent {in_currency(amount(spending), units[SPENDING.name].currency)}"
    if (usual := units[SPENDING.name].overall.median) > 0:
        spent += f" ({_compared(spending / usual)})"
    spent += f" on {counted(orders, 'order')}"
    recency = units.get(RECENCY.name)
    gap = round(recency.gaps.get(segment_id, 0)) if recency and orders > 1 else 0
    span = since_first - recency.spreads[segment_id].median if recency else 0
    # Medians of different members need not add up, which shows most with few orders.
    is_steady = gap and orders >= 3 and gap <= span
    parts = [f"{spent} about {counted(gap, 'day')} apart" if is_steady else spent]
    if recency and orders > 1:
        parts.append(f"first bought {_ago(since_first)}")
    but = ""
    if recency:
        own = recency.spreads[segment_id]
        parts.append(f"last bought {_ago(own.median)}")
        # A median that is on time can hide many who have left, as among subscribers.
        if gap and own.median < 2 * gap and own.p75 >= max(4 * gap, 60):
            but = f", but a quarter have been away for {counted(int(own.p75), 'day')} or more"
    return f"A typical member {listed(parts)}{but}."


def _compared(ratio: float) -> str:
    if ratio >= 1.95:
        return f"{number(round(ratio, 1 if ratio < 10 else 0))} times the median"
    if abs(ratio - 1) < 0.05:
        return "about the median"
    return f"{min(abs(ratio - 1), 0.99):.0%} {'above' if ratio > 1 else 'below'} the median"


def _ago(days: float) -> str:
    return f"{counted(round(days), 'day')} ago" if round(days) else "on the as-of date"
