"""Short rules in real units that approximate the segments, and how well they do.

No customer fits the rules of two segments, so the order in which they are applied does not matter.
"""

import math
import re
from dataclasses import dataclass

import numpy as np

from segmentry.profiles.population import Floats, Indices, Population
from segmentry.profiles.rules.boxes import END, Box, factored
from segmentry.profiles.rules.rule_tree import fit_boxes
from segmentry.profiles.rules.thresholds import Ladder
from segmentry.profiles.statistics import Profile
from segmentry.profiles.wording import capital, exact

ENOUGH = 0.85
"""The share of customers that rules must get right before shortness matters more."""
SAMPLE, SAMPLE_MARGIN = 8_000, 0.012
"""Rules are fitted on at most this many customers, with three standard errors to spare."""
LOOSE = 0.15
"""A bound is far from the members if this share of all customers lies between it and them."""
FEATURES = 20
"""The most features that rules choose from: those on which the segments differ most."""

_PHRASES = {
    # Unit: (below a threshold, from it up, between two, one whole number).
    "spending": ("spent under {1}", "spent {0} or more", "spent from {0} to under {1}", ""),
    "frequency": ("{1} or fewer orders", "{0} or more orders", "{0} to {1} orders", "{0} orders"),
    "recency": (
        "last bought within {1} days",
        "last bought over {2} days ago",
        "last bought {0} to {1} days ago",
        "last bought {0} days ago",
    ),
    "tenure": (
        "first bought within {1} days",
        "first bought over {2} days ago",
        "first bought {0} to {1} days ago",
        "first bought {0} days ago",
    ),
}
_WHOLE = ("{name} is {1} or less", "{name} is {0} or more", "{name} is {0} to {1}", "{name} is {0}")
_REAL = ("{name} is under {1}", "{name} is {0} or more", "{name} is from {0} to under {1}", "")


@dataclass(frozen=True)
class Rule:
    text: str | None
    accuracy: float | None


def write_rules(
    population: Population, members: dict[int, Indices], profiles: list[Profile]
) -> dict[int, Rule]:
    """A rule for each segment that has members and that thresholds can tell from the others."""
    members = {id_: rows for id_, rows in members.items() if id_ and len(rows)}
    profiles = _telling(population, profiles)
    step = math.ceil(sum(map(len, members.values())) / SAMPLE)
    sampled = [rows[::step] for rows in members.values()]
    rows = np.concatenate(sampled)
    labels = np.repeat(np.arange(len(sampled)), [len(part) for part in sampled])

    columns = [population.column(profile.name) for profile in profiles]
    ladders = [Ladder.over(p, column[rows]) for p, column in zip(profiles, columns, strict=True)]
    bins = np.array([own.bins(column[rows]) for own, column in zip(ladders, columns, strict=True)])
    width = max(len(ladder.cuts) for ladder in ladders)
    appeal = [np.pad(ladder.appeal, (0, width - len(ladder.cuts))) for ladder in ladders]
    enough = ENOUGH + (SAMPLE_MARGIN if step > 1 else 0)

    rules = {}
    for label, boxes in fit_boxes(bins, labels, np.array(appeal), enough).items():
        id_, own = list(members.items())[label]
        if len(boxes) == 1:
            boxes = [_tightened(boxes[0], ladders, bins, labels == label)]
        values = {feature: columns[feature][own] for feature in set().union(*boxes)}
        rules[id_] = _rule(boxes, ladders, values, len(own))
    return rules


def _tightened(box: Box, ladders: list[Ladder], bins: Indices, is_member: np.ndarray) -> Box:
    """Draws in each bound that lies far from every member.

    A tree fills all space, so it may say "40 or more" of customers who all have 70 or more.
    """
    inside = is_member.copy()
    for feature, (first, after) in box.items():
        inside &= (bins[feature] >= first) & (bins[feature] < after)
    if not inside.any():
        return box
    tight = {}
    for feature, (first, after) in box.items():
        own, appeal = bins[feature], ladders[feature].appeal
        lowest, highest = int(own[inside].min()), int(own[inside].max())
        round_cuts = (np.flatnonzero(appeal) + 1).tolist()
        start = max([first, *(cut for cut in round_cuts if first and cut <= lowest)])
        end = min([after, *(cut for cut in round_cuts if after != END and cut > highest)])
        tight[feature] = (
            start if np.mean((own >= first) & (own < start)) > LOOSE else first,
            end if np.mean((own >= end) & (own < after)) > LOOSE else after,
        )
    return tight


def _rule(boxes: list[Box], ladders: list[Ladder], values: dict[int, Floats], size: int) -> Rule:
    """The box with the most members comes first. Accuracy is counted over every member."""
    inside = np.ones((len(boxes), size), bool)
    for fits, box in zip(inside, boxes, strict=True):
        for feature, span in box.items():
            low, high = ladders[feature].bounds(span)
            fits &= (values[feature] >= low) & (values[feature] < high)  # Never true of NaN.
    counts = [np.count_nonzero(fits) for fits in inside]
    shared, rests = factored([boxes[i] for i in np.argsort(np.negative(counts), kind="stable")])

    def words(box: Box) -> str:
        conditions = (
            _condition(ladders[f].profile, *ladders[f].bounds(box[f])) for f in sorted(box)
        )
        return ", and ".join(conditions) or "every customer"

    if shared:
        text = f"{words(shared)}, and either {' or '.join(map(words, rests))}"
    else:
        text = "; or ".join(map(words, rests))
    is_column = any(text.startswith(own.profile.name) for own in ladders if not own.profile.unit)
    return Rule(text if is_column else capital(text), np.count_nonzero(inside.any(axis=0)) / size)


def _condition(profile: Profile, low: float, high: float) -> str:
    """`low <= value < high` in words. Whole numbers are given with both ends included."""
    is_count = profile.axis.is_whole and profile.unit != "spending"
    high -= is_count
    phrases = _WHOLE if is_count else _REAL
    if is_count or profile.unit == "spending":
        phrases = _PHRASES.get(profile.unit or "", phrases)
    if is_count and high == profile.overall.minimum:
        low = high
    form = 3 if low == high else 0 if low == -math.inf else 1 if high == math.inf else 2
    name = profile.name.replace("_", " ") if profile.unit else profile.name
    text = phrases[form].format(exact(low), exact(high), exact(low - 1), name=name)
    return re.sub(r"(^1 order|(?<= )1 day)s", r"\1", text)


def _telling(population: Population, profiles: list[Profile]) -> list[Profile]:
    ranges = np.ptp([*population.centers.values()], axis=0)
    kept = {population.features[i] for i in np.argsort(-ranges, kind="stable")[:FEATURES]}
    return [profile for profile in profiles if profile.name in kept]
