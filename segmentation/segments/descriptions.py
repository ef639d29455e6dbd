"""A segment in one sentence."""

from segmentry.segments.names import traits_of
from segmentry.segments.profiles import Profile
from segmentry.segments.wording import capital, counted, listed, number, plain


def describe(profiles: list[Profile], segment_id: int) -> str:
    """The segment's median member, beside the median customer."""
    if not any(segment_id in profile.spreads for profile in profiles):
        return "Nobody is in this segment at present."
    units = {p.unit: p for p in profiles if p.unit and segment_id in p.spreads}
    if "spending" in units and all(p.unit for p in profiles if p.is_feature):
        return _buying(units, segment_id)
    parts = [
        f"{trait.levels()[0]} {plain(trait.profile.name)} "
        f"({number(trait.profile.spreads[segment_id].median)} against "
        f"{number(trait.profile.overall.median)}{'' if place else ' for all customers'})"
        for place, trait in enumerate(traits_of(profiles, segment_id)[:3])
    ]
    return f"A typical member has {listed(parts)}." if parts else "These customers are all alike."


def _buying(units: dict[str, Profile], segment_id: int) -> str:
    median = {unit: profile.spreads[segment_id].median for unit, profile in units.items()}
    spent = f"has spent {number(median['spending'])}"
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
    return f"{counted(days, 'day')} ago" if days else "on the last day"
