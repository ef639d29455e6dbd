"""Short rules in real units that approximate the segments, and how well they do.

No customer fits the rules of two segments, so the order in which they are applied does not matter.
"""

import math
import re
from dataclasses import dataclass

import numpy as np

from segmentry.measures.measure import RangeWords, Unit
from segmentry.profiles.population import AssignedMarket, Floats, Indices
from segmentry.profiles.rules.boxes import END, Box, factored
from segmentry.profiles.rules.rule_tree import fit_boxes
from segmentry.profiles.rules.thresholds import Thresholds
from segmentry.profiles.statistics import MeasureProfile
from segmentry.profiles.wording import capital, exact, in_currency

ENOUGH = 0.85
"""The share of customers that rules must get right before shortness matters more."""
SAMPLE, SAMPLE_MARGIN = 8_000, 0.012
"""Rules are fitted on at most this many customers, with three standard errors to spare."""
LOOSE = 0.15
"""A bound is far from the members if this share of all customers lies between it and them."""
FEATURES = 20
"""The most features that rules choose from: those on which the segments differ most."""

_WHOLE = RangeWords(
    "{name} is {high} or less",
    "{name} is {low} or more",
    "{name} is {low} to {high}",
    "{name} is {low}",
)
_REAL = RangeWords(
    "{name} is under {high}", "{name} is {low} or more", "{name} is from {low} to under {high}"
)


@dataclass(frozen=True)
class SegmentRule:
    text: str | None
    accuracy: float | None
    features: frozenset[str] = frozenset()
    """Those that it has a condition on."""


def write_rules(
    population: AssignedMarket, members: dict[int, Indices], profiles: list[MeasureProfile]
) -> dict[int, SegmentRule]:
    """A rule for each segment that has members and that thresholds can tell from the others."""
    members = {id_: rows for id_, rows in members.items() if id_ and len(rows)}
    profiles = _telling(population, profiles)
    step = math.ceil(sum(map(len, members.values())) / SAMPLE)
    sampled = [rows[::step] for rows in members.values()]
    rows = np.concatenate(sampled)
    labels = np.repeat(np.arange(len(sampled)), [len(part) for part in sampled])

    columns = [population.column(profile.name) for profile in profiles]
    thresholds = [
        Thresholds.over(p, column[rows]) for p, column in zip(profiles, columns, strict=True)
    ]
    bins = np.array(
        [own.bins(column[rows]) for own, column in zip(thresholds, columns, strict=True)]
    )
    width = max(len(own.cuts) for own in thresholds)
    appeal = [np.pad(own.appeal, (0, width - len(own.cuts))) for own in thresholds]
    enough = ENOUGH + (SAMPLE_MARGIN if step > 1 else 0)

    rules = {}
    for label, boxes in fit_boxes(bins, labels, np.array(appeal), enough).items():
        id_, own = list(members.items())[label]
        if len(boxes) == 1:
            boxes = [_tightened(boxes[0], thresholds, bins, labels == label)]
        values = {feature: columns[feature][own] for feature in set().union(*boxes)}
        rules[id_] = _rule(boxes, thresholds, values, len(own))
    return rules


def _tightened(box: Box, thresholds: list[Thresholds], bins: Indices, is_member: np.ndarray) -> Box:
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
        own, appeal = bins[feature], thresholds[feature].appeal
        lowest, highest = int(own[inside].min()), int(own[inside].max())
        round_cuts = (np.flatnonzero(appeal) + 1).tolist()
        start = max([first, *(cut for cut in round_cuts if first and cut <= lowest)])
        end = min([after, *(cut for cut in round_cuts if after != END and cut > highest)])
        tight[feature] = (
            start if np.mean((own >= first) & (own < start)) > LOOSE else first,
            end if np.mean((own >= end) & (own < after)) > LOOSE else after,
        )
    return tight


def _rule(
    boxes: list[Box], thresholds: list[Thresholds], values: dict[int, Floats], size: int
) -> SegmentRule:
    """The box with the most members comes first. Accuracy is counted over every member."""
    inside = np.ones((len(boxes), size), bool)
    for fits, box in zip(inside, boxes, strict=True):
        for feature, span in box.items():
            low, high = thresholds[feature].bounds(span)
            fits &= (values[feature] >= low) & (values[feature] < high)  # Never true of NaN.
    counts = [np.count_nonzero(fits) for fits in inside]
    shared, rests = factored([boxes[i] for i in np.argsort(np.negative(counts), kind="stable")])

    def words(box: Box) -> str:
        conditions = (
            _condition(thresholds[f].profile, *thresholds[f].bounds(box[f])) for f in sorted(box)
        )
        return ", and ".join(conditions) or "every customer"

    if shared:
        text = f"{words(shared)}, and either {' or '.join(map(words, rests))}"
    else:
        text = "; or ".join(map(words, rests))
    is_column = any(
        text.startswith(own.profile.name) for own in thresholds if not own.profile.measure
    )
    accuracy = np.count_nonzero(inside.any(axis=0)) / size
    features = frozenset(thresholds[feature].profile.name for feature in values)
    return SegmentRule(text if is_column else capital(text), accuracy, features)


def _condition(profile: MeasureProfile, low: float, high: float) -> str:
    """`low <= value < high` in words. Whole numbers are given with both ends included."""
    measure, is_money = profile.measure, profile.unit is Unit.MONEY
    own_words = measure.range_words if measure else None
    is_count = profile.axis.is_whole and not (is_money and own_words)
    high -= is_count
    words = _WHOLE if is_count else _REAL
    if own_words and (is_count or is_money):
        words = own_words
    if is_count and high == profile.overall.minimum:
        low = high
    if low == high:
        form = words.exactly
    elif low == -math.inf:
        form = words.up_to
    else:
        form = words.upwards if high == math.inf else words.between
    name = profile.name.replace("_", " ") if measure else profile.name
    start, end = (in_currency(exact(value), profile.currency) for value in (low, high))
    text = form.format(name=name, low=start, high=end, below_low=exact(low - 1))
    return re.sub(r"(^1 order|(?<= )1 day)s", r"\1", text)


def _telling(population: AssignedMarket, profiles: list[MeasureProfile]) -> list[MeasureProfile]:
    ranges = np.ptp([*population.centers.values()], axis=0)
    kept = {population.features[i] for i in np.argsort(-ranges, kind="stable")[:FEATURES]}
    return [profile for profile in profiles if profile.name in kept]
