"""The one rule that turns evidence into a K and a verdict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from segmentry.selection.evidence import Evidence
from segmentry.selection.separation import APART, CLEARLY_APART
from segmentry.selection.stability_bars import DISSOLVED, STABLE

Verdict = Literal["natural", "constructed", "unstable"]

USEFUL = range(3, 9)  # Fewer segments of a continuum say little, and more are hard to act on.
COMPACT = 0.45  # A silhouette.
CLEARER = 0.05  # A gain in silhouette that resampling does not produce.


@dataclass(frozen=True)
class ChoiceRule:
    candidates: list[Evidence]
    min_share: float
    curved: bool  # Whether the data has a shape that k-means can only cut into pieces.

    @cached_property
    def ranking(self) -> list[Evidence]:
        """The candidates from best to worst."""
        return sorted(self.candidates, key=self._merit, reverse=True)

    def verdict(self, found: Evidence) -> Verdict:
        if self.natural(found):
            return "natural"
        return "constructed" if found.stability >= DISSOLVED else "unstable"

    def natural(self, found: Evidence) -> bool:
        """Whether each segment is a group."""
        apart = found.separation
        return (
            apart.convincing(self.curved)
            # With more columns than rows any split looks clean, but only a true one is found again.
            and found.stability >= DISSOLVED
            # Where silhouette picks the same K, a few pairs may be in doubt.
            and (apart.groups(APART) == found.k or self.sharpest(found))
            # Valleys between loose segments are only dents in one cloud.
            and (apart.typical_distance >= APART or found.silhouette >= COMPACT)
        )

    def sharpest(self, found: Evidence) -> bool:
        """Whether silhouette alone would pick this K."""
        return not any(other.silhouette > found.silhouette for other in self.candidates)

    def clearly_better(self, new: Evidence, old: Evidence) -> bool:
        """Whether `new` shows groups that `old` merges or cuts, by more than chance could.

        A pair of segments counts as apart from 2 standard errors. The bars here lie well to
        either side, so that a pair near that line cannot turn the answer from week to week.
        """
        groups = new.separation.groups(CLEARLY_APART)
        merges = groups > old.separation.groups(0)
        if not self.natural(new):
            return merges and not self.curved
        if new.k > old.k:
            return merges or new.silhouette > old.silhouette + CLEARER
        return merges or (groups == new.k and old.separation.groups(-APART) < old.k)

    def _merit(self, found: Evidence) -> tuple[float, ...]:
        """Each line only settles the ties that those above it leave."""
        survives = found.stability >= DISSOLVED
        return (
            min(found.smallest_share, self.min_share),
            found.k if self.natural(found) else 0,
            found.k > 1,
            -max(USEFUL[0] - found.k, found.k - USEFUL[-1], 0),
            found.stability >= STABLE,
            survives,
            found.separation.groups(CLEARLY_APART) if survives else 0,
            found.smooth_silhouette if survives else found.stability,
        )
