"""What to do about a segment that fits no archetype, from what its features' names hint at."""

import re
from statistics import fmean

from segmentry.profiles.traits import HIGH, LOW, Trait
from segmentry.profiles.wording import listed

_SPENDING = re.compile(r"spen[dt]|purchases|sales|revenue|monetary|\b(mnt|orders)\b", re.I)
_MEANS = re.compile(r"income|salary|wealth|credit limit", re.I)
_USE = re.compile(r"\b(visits|sessions|logins|check ?ins|classes|bookings|usage)\b", re.I)


def plain_action(traits: list[Trait]) -> str:
    """Names can tell of spending, means, use and absence. Beyond that, one can only test."""
    spending, means, use = (
        fmean([trait.rank for trait in traits if pattern.search(trait.words)] or [0.5])
        for pattern in (_SPENDING, _MEANS, _USE)
    )
    absence = fmean([t.rank for t in traits if (t.since or "").startswith("last ")] or [0.5])
    if spending >= HIGH:
        if means <= LOW:
            return "They spend much for their means: keep them with affordable offers and rewards."
        return "They spend more than most: keep them with rewards and premium offers."
    if spending <= LOW and means >= HIGH:
        return "They could spend more: ask what they miss, and test premium offers on them."
    if absence >= HIGH:
        return "They have been away for longer than most: check in, and make it easy to return."
    if spending <= LOW:
        return "They buy little: reach them through low-cost channels, with entry-level offers."
    if use >= HIGH:
        return "They are among your most active: ask for referrals, and offer them an upgrade."
    if use <= LOW:
        return "They make little use of you: find out why, and help them into a routine."
    if unusual := [trait.claim(trait.level) for trait in traits[:2] if trait.is_telling]:
        return f"Test a campaign written for what sets them apart: {listed(unusual)}."
    return "Send them your usual campaigns, and use them as the baseline for other segments."
