"""A segment in one sentence."""

from segmentry.segments.profiles import Profile
from segmentry.segments.traits import Trait, traits_of
from segmentry.segments.wording import amount, capital, counted, listed, number


def describe(profiles: list[Profile], segment_id: int) -> str:
    """The segment's median member, beside the median customer."""
    if not any(segment_id in profile.spreads for profile in profiles):
        return "Nobody is in this segment at present."
    units = {p.unit: p for p in profiles if p.unit and segment_id in p.spreads}
    if "spending" in units and all(p.unit for p in profiles if p.is_feature):
        return _buying(units, segment_id)
    traits = traits_of(profiles, segment_id)[:3]
    compared = [trait for trait in traits if trait.median != trait.profile.overall.median]
    parts = [_standing(trait, is_first=trait in compared[:1]) for trait in traits]
    return f"A typical member has {listed(parts)}." if parts else "These customers are all alike."


def _standing(trait: Trait, *, is_first: bool) -> str:
    level, overall = trait.levels()[0], trait.profile.overall.median
    against = f"against {number(overall)}{' for all customers' if is_first else ''}"
    if trait.median == 0 == trait.profile.overall.minimum:
        return f"no {trait.words}" + (f" ({against})" if overall else "")
    if trait.median == overall:
        return f"the usual {trait.words} ({number(overall)})"
    if trait.words == "age":
        return f"an age of {number(trait.median)} ({against})"
    return f"{level} {trait.words} ({number(trait.median)}, {against})"


def _buying(units: dict[str, Profile], segment_id: int) -> str:
    median = {unit: profile.spreads[segment_id].median for unit, profile in units.items()}
    spent = f"has spent {amount(median['spending'])}"
    if units["spending"].overall.median > 0:
        spent += f" ({_compared(median['spending'] / units['spending'].overall.median)})"
    if "frequency" in median:
        spent += f" on {counted(median['frequency'], 'order')}"
    parts = [spent]
    if "tenure" in median and median.get("frequency", 2) > 1:
        parts.append(f"first bought {_ago(median['tenure'])}")
    if "recency" in median:
        parts.append(f"last bought {_ago(median['recency'])}")
    return capital(f"a typical member {listed(parts)}.")


def _compared(ratio: float) -> str:
    if ratio >= 1.95:
        return f"{number(round(ratio, 1 if ratio < 10 else 0))} times the median"
    if abs(ratio - 1) < 0.05:
        return "about the median"
    return f"{min(abs(ratio - 1), 0.99):.0%} {'above' if ratio > 1 else 'below'} the median"


def _ago(days: float) -> str:
    return f"{counted(days, 'day')} ago" if days else "on the as-of date"
