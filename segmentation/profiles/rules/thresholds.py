"""The round numbers that a rule may compare a feature with."""

import math
from dataclasses import dataclass

import numpy as np

from segmentry.measures.measure import Unit
from segmentry.profiles.population import Floats, Indices
from segmentry.profiles.statistics import MeasureProfile

QUANTILES = 48
APPEAL = {1: 0.0, 5: 0.002, 10: 0.003}
"""The accuracy that is worth giving up for a threshold such as 650 or 600, rather than 640."""


@dataclass(frozen=True)
class Thresholds:
    """A feature's thresholds, rising. A value's bin is the number of them that it reaches."""

    profile: MeasureProfile
    cuts: Floats
    appeal: Floats

    @classmethod
    def over(cls, profile: MeasureProfile, values: Floats) -> "Thresholds":
        values = np.sort(values[np.isfinite(values)])
        appeal = _round_numbers(values) if len(values) else {}
        if profile.axis.is_whole:
            # "Within 30 days" ends at a round number, where "30 or more orders" starts at one.
            shift = profile.unit is Unit.DAYS
            appeal = {
                math.ceil(cut) + shift: worth if abs(cut) > 10 else APPEAL[10]
                for cut, worth in sorted(appeal.items())
            }
        cuts = sorted(cut for cut in appeal if values[0] < cut <= values[-1])
        return cls(profile, np.array(cuts, float), np.array([appeal[cut] for cut in cuts], float))

    def bins(self, values: Floats) -> Indices:
        filled = np.where(np.isfinite(values), values, self.profile.overall.median)
        return np.searchsorted(self.cuts, filled, side="right")

    def bounds(self, span: tuple[int, int]) -> tuple[float, float]:
        """The values from which, and below which, a range of bins lies."""
        edges = [-math.inf, *self.cuts.tolist(), math.inf]
        return edges[min(span[0], len(edges) - 1)], edges[min(span[1], len(edges) - 1)]


def _round_numbers(ordered: Floats) -> dict[float, float]:
    """Numbers of two digits spread over the values, each with its appeal."""
    picked = ordered[np.linspace(0, len(ordered) - 1, QUANTILES).astype(int)]
    width = float(picked[-3] - picked[2] or picked[-1] - picked[0] or 1)
    # Values that sit far from zero, as years do, share their first digits and need more.
    coarsest = math.floor(math.log10(width)) - 1
    found: dict[float, float] = {}
    # Midpoints offer a threshold inside each gap between groups.
    for value in np.union1d(picked, picked[1:] / 2 + picked[:-1] / 2).tolist():
        power = min(math.floor(math.log10(abs(value))) - 1, coarsest) if value else coarsest
        for step, worth in APPEAL.items():
            # By way of text, so that the threshold is the very number that a reader would type.
            cut = float(f"{round(value / 10.0**power / step) * step}e{power}")
            found[cut] = max(worth, found.get(cut, 0))
    return found
