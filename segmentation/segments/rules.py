"""Short rules in real units that approximate the segments, and how well they do.

No customer fits the rules of two segments, so the order in which they are applied does not matter.
"""

import math
from dataclasses import dataclass

import numpy as np

from segmentry.segments.population import Floats, Indices, Population
from segmentry.segments.profiles import Profile
from segmentry.segments.rule_tree import fit_boxes
from segmentry.segments.wording import capital, exact

SAMPLE = 8_000
FEATURES = 20
"""The most features that rules choose from: those on which the segments differ most."""
THRESHOLDS = 64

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
_WHOLE = ("{name} {1} or less", "{name} {0} or more", "{name} {0} to {1}", "{name} exactly {0}")
_REAL = ("{name} under {1}", "{name} {0} or more", "{name} from {0} to under {1}", "")


@dataclass(frozen=True)
class Rule:
    text: str
    accuracy: float


@dataclass(frozen=True)
class _Condition:
    """`at_least <= value < below`. A missing value meets no condition."""

    profile: Profile
    at_least: float
    below: float

    def holds(self, values: Floats) -> np.ndarray:
        return (values >= self.at_least) & (values < self.below)

    def __str__(self) -> str:
        profile, low = self.profile, self.at_least
        is_count = profile.axis.is_whole and profile.unit != "spending"
        high = self.below - 1 if is_count else self.below
        phrases = _WHOLE if is_count else _REAL
        if is_count or profile.unit == "spending":
            phrases = _PHRASES.get(profile.unit or "", phrases)
        if is_count and low == -math.inf and high == profile.overall.minimum == 1:
            low = high if profile.unit == "frequency" else low
        form = 3 if low == high else 0 if low == -math.inf else 1 if high == math.inf else 2
        name = profile.name.replace("_", " ") if profile.unit else profile.name
        text = phrases[form].format(exact(low), exact(high), exact(low - 1), name=name)
        return "1 order" if text == "1 orders" else text.replace(" 1 days", " 1 day")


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

    columns = {profile.name: population.column(profile.name) for profile in profiles}
    thresholds = [_thresholds(profile, columns[profile.name][rows]) for profile in profiles]
    bins = [
        np.searchsorted(
            cuts[1:-1], np.nan_to_num(columns[p.name][rows], nan=p.overall.median), "right"
        )
        for p, cuts in zip(profiles, thresholds, strict=True)
    ]
    rules = {}
    for label, boxes in fit_boxes(np.array(bins), labels).items():
        id_, own = list(members.items())[label]
        alternatives = [
            [
                _Condition(
                    profiles[i],
                    thresholds[i][first or 0],
                    thresholds[i][_end(after, thresholds[i])],
                )
                for i, (first, after) in sorted(box.items())
            ]
            for box in boxes
        ]
        rules[id_] = _rule(alternatives, columns, own)
    return rules


def _end(after: int | None, thresholds: Floats) -> int:
    return len(thresholds) - 1 if after is None else min(after, len(thresholds) - 1)


def _rule(alternatives: list[list[_Condition]], columns: dict[str, Floats], own: Indices) -> Rule:
    """The widest alternative comes first. Accuracy is counted over every member."""
    counted = []
    for conditions in alternatives:
        fits = np.ones(len(own), bool)
        for condition in conditions:
            fits &= condition.holds(columns[condition.profile.name][own])
        counted.append((int(fits.sum()), ", and ".join(map(str, conditions)) or "every customer"))
    counted.sort(key=lambda pair: -pair[0])
    text = "; or ".join(text for count, text in counted if count) or counted[0][1]
    starts_with_column = any(text.startswith(name) for name in columns)
    return Rule(
        text if starts_with_column else capital(text), sum(count for count, _ in counted) / len(own)
    )


def _telling(population: Population, profiles: list[Profile]) -> list[Profile]:
    apart = dict(
        zip(population.features, np.ptp([*population.centers.values()], axis=0), strict=True)
    )
    kept = sorted(apart, key=lambda name: -apart[name])[:FEATURES]
    return [profile for profile in profiles if profile.name in kept]


def _thresholds(profile: Profile, values: Floats) -> Floats:
    """Round numbers spread over the values, between minus and plus infinity."""
    values = np.sort(values[np.isfinite(values)])
    if not len(values):
        return np.array([-np.inf, np.inf])
    picked = values[np.linspace(0, len(values) - 1, THRESHOLDS).astype(int)]
    # Midpoints offer a threshold inside each gap between groups.
    picked = np.concatenate([picked, (picked[1:] + picked[:-1]) / 2])
    # Two digits, unless the values sit so far from zero that they share those, as years do.
    width = float(picked[THRESHOLDS - 4] - picked[3] or np.ptp(values) or 1)
    finest = math.floor(math.log10(width)) - 1
    rounded = {
        round(value, -min(math.floor(math.log10(abs(value))) - 1, finest)) if value else 0.0
        for value in picked.tolist()
    }
    cuts = np.array([float(f"{value:.15g}") for value in rounded])
    if profile.axis.is_whole:
        # "Within 30 days" ends at a round number, where "30 or more orders" starts at one.
        cuts = np.ceil(cuts) + (profile.unit in ("recency", "tenure"))
    cuts = np.unique(cuts[(cuts > values[0]) & (cuts <= values[-1])])
    return np.concatenate([[-np.inf], cuts, [np.inf]])
