"""What to do about a segment of a customer table, where its columns' names give a hint."""

import re

import numpy as np

from segmentry.measures.builtin import RECENCY
from segmentry.profiles.names.claims import TRUE, Flags, SortedCustomers
from segmentry.profiles.statistics import MeasureProfile
from segmentry.profiles.wording import label

_SPENDING = re.compile(r"spen[dt]|purchases|sales|revenue|monetary|\borders\b", re.I)
_NOT_AN_AMOUNT = re.compile(r"\b(since|frequency|rate|ratio|share|percent|transactions)\b", re.I)
_MEANS = re.compile(r"income|salary|wealth|credit limit", re.I)
_USE = re.compile(r"\b(visits|sessions|logins|check ?ins|classes|bookings|usage)\b", re.I)
_ABSENCE = re.compile(r"since last ", re.I)

# The first that is true is taken. A condition is a hint, and whether members are above its median.
_ACTIONS = (
    (
        {_SPENDING: True, _MEANS: False},
        "They spend much for their means: keep them with affordable offers and rewards.",
    ),
    (
        {_SPENDING: True, _ABSENCE: True},
        "They spent more than most, and have been away for longer: get in touch personally.",
    ),
    ({_SPENDING: True}, "They spend more than most: keep them with rewards and premium offers."),
    (
        {_SPENDING: False, _MEANS: True},
        "They could spend more: ask what they miss, and test premium offers on them.",
    ),
    (
        {_ABSENCE: True},
        "They have been away for longer than most: check in, and make it easy to return.",
    ),
    (
        {_SPENDING: False},
        "They buy little: reach them through low-cost channels, with entry-level offers.",
    ),
    (
        {_USE: True},
        "They are among your most active: ask for referrals, and offer them an upgrade.",
    ),
    ({_USE: False}, "They make little use of you: find out why, and help them into a routine."),
)


def tells_of_spending(column: str) -> bool:
    """Whether a column's name says that more of it is more money for the business."""
    return bool(_SPENDING.search(label(column))) and not _NOT_AN_AMOUNT.search(label(column))


def hinted_actions(features: list[MeasureProfile], membership: SortedCustomers) -> dict[int, str]:
    """An action for each segment of which one is true. Columns with one hint are added up."""
    sides: dict[tuple[re.Pattern[str], bool], Flags] = {}
    for hint in (_SPENDING, _MEANS, _USE, _ABSENCE):
        columns = [membership.column(own.name) for own in features if _gives(hint, own)]
        total = np.sum(columns, axis=0) if columns else membership.column(None)
        median = np.nanmedian(total) if np.isfinite(total).any() else np.nan
        sides[hint, True], sides[hint, False] = total > median, total < median
    actions: dict[int, str] = {}
    for segment_id in membership.segments:
        for conditions, action in _ACTIONS:
            if membership.share(segment_id, (sides[own] for own in conditions.items())) >= TRUE:
                actions[segment_id] = action
                break
    return actions


def _gives(hint: re.Pattern[str], feature: MeasureProfile) -> bool:
    if hint is _SPENDING:
        return tells_of_spending(feature.name)
    words = label(feature.name)
    if hint is _ABSENCE:  # A recency score is high for those who came lately.
        return feature.meaning == RECENCY.name or bool(hint.search(words))
    return bool(hint.search(words)) and "since" not in words
