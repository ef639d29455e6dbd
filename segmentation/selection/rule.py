"""The one rule that turns evidence into a K and a verdict."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Literal

import numpy as np

from segmentry.cluster.threads import parallel_map
from segmentry.selection.evidence import Evidence
from segmentry.selection.picks import elbow
from segmentry.selection.separation import APART, CLEARLY_APART
from segmentry.selection.thresholds import (
    DETAILED,
    DISSOLVED,
    FEWEST_MEMBERS,
    FINER,
    GAP_GAIN,
    OUTSIDE,
    SILHOUETTE_SHARE,
    STABLE,
    USEFUL,
    Criterion,
)

Verdict = Literal["natural", "constructed", "unstable"]

COMPACT = 0.45  # From this silhouette up, valleys alone can show that segments are groups.
CLEARER = 0.05  # A gain in silhouette that resampling does not produce.


@dataclass(frozen=True)
class RuleStep:
    """Of the Ks that pass all these tests, the one with the most merit wins."""

    tests: tuple[Criterion, ...]
    merit: Callable[[Evidence], float] = attrgetter("k")
    lost_on: str = FINER
    """What rules out a K that passes too, with less merit."""


def _stability_if_useful(found: Evidence) -> float:
    return found.stability.weakest if found.k in USEFUL else 0


def _nearness_to_useful(found: Evidence) -> float:
    """One segment comes last. Of two Ks that are equally near, the lower wins."""
    return -np.inf if found.k == 1 else -max(USEFUL[0] - found.k, found.k - USEFUL[-1])


_GROUPS = Criterion.SIZE, Criterion.GROUPS
_USEFUL = Criterion.SIZE, Criterion.RANGE
_FINE = *_USEFUL, Criterion.ELBOW, Criterion.GAP, Criterion.DETAIL, Criterion.SILHOUETTE
STEPS = (
    RuleStep((*_GROUPS, Criterion.ELBOW)),
    RuleStep((*_GROUPS, Criterion.GAP)),
    # No groups, or groups that both the elbow and the gap find too coarse: cut the continuum.
    RuleStep((*_FINE, Criterion.STABILITY)),
    RuleStep((*_FINE, Criterion.SURVIVAL)),
    # No fine cut survives resampling.
    RuleStep(_GROUPS),
    RuleStep((*_USEFUL, Criterion.SURVIVAL)),
    RuleStep(_USEFUL, _stability_if_useful, Criterion.STABILITY),
    # The options leave no useful K.
    RuleStep((Criterion.SIZE,), _nearness_to_useful, Criterion.RANGE),
    RuleStep((), attrgetter("smallest_share"), Criterion.SIZE),
)
"""The first step that any K passes decides."""


def verdict_on(is_natural: bool, survives: bool) -> Verdict:
    if not survives:
        return "unstable"
    return "natural" if is_natural else "constructed"


@dataclass(frozen=True)
class ChoiceRule:
    candidates: list[Evidence]
    """By rising K."""
    min_share: float
    curved: bool  # Whether the data has a shape that k-means can only cut into pieces.

    @property
    def best(self) -> Evidence:
        return self._first[1]

    @property
    def step(self) -> RuleStep:
        """The one that decided."""
        return self._first[0]

    def best_except(self, k: int) -> Evidence | None:
        return next((found for _, found in self._ranked() if found.k != k), None)

    def passes(self, found: Evidence, test: Criterion) -> bool:
        match test:
            case Criterion.SIZE:
                return found.smallest_share >= self.min_share
            case Criterion.GROUPS:
                return self.natural(found)
            case Criterion.RANGE:
                most = max(USEFUL[0], found.clusters.sizes.sum() / FEWEST_MEMBERS)
                return found.k in USEFUL and bool(found.k <= most)
            case Criterion.ELBOW:
                return found.k >= (self.elbow or 1)
            case Criterion.GAP:
                finer = (other for other in self._useful if other.k > found.k)
                return not any(other.gap > found.gap + GAP_GAIN for other in finer)
            case Criterion.DETAIL:
                return found.k >= DETAILED
            case Criterion.SILHOUETTE:
                best = max((other.silhouette for other in self._useful), default=0)
                return found.silhouette >= SILHOUETTE_SHARE * best
            case Criterion.SURVIVAL:
                return found.stability.reaches(DISSOLVED)
            case Criterion.STABILITY:
                return found.stability.reaches(STABLE)

    def ruled_out_by(self, found: Evidence) -> str:
        """The first test of the deciding step that this K fails. Empty for the K that won."""
        if found is self.best:
            return ""
        if found not in self.candidates:
            return OUTSIDE
        failed = (test for test in self.step.tests if not self.passes(found, test))
        return str(next(failed, self.step.lost_on))

    def verdict(self, found: Evidence) -> Verdict:
        return verdict_on(self.natural(found), found.stability.reaches(DISSOLVED))

    def natural(self, found: Evidence) -> bool:
        """Whether each segment is a group."""
        apart = found.separation
        return (
            apart.convincing(self.curved)
            # Where silhouette picks the same K, a few pairs may be in doubt.
            and (apart.groups(APART) == found.k or self.sharpest(found))
            # Valleys between loose segments are only dents in one cloud.
            and (apart.typical_distance >= APART or found.silhouette >= COMPACT)
            # With more columns than rows any split looks clean, but only a true one is found again.
            and found.stability.reaches(DISSOLVED)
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

    @cached_property
    def elbow(self) -> int | None:
        ks, wcss = zip(*((found.k, found.fit.wcss) for found in self.candidates), strict=True)
        return elbow(np.array(ks), np.array(wcss))

    @cached_property
    def _useful(self) -> list[Evidence]:
        return [found for found in self.candidates if found.k in USEFUL]

    @cached_property
    def _first(self) -> tuple[RuleStep, Evidence]:
        return next(self._ranked())

    def _ranked(self) -> Iterator[tuple[RuleStep, Evidence]]:
        """Each step's passing Ks, best first. A K is resampled only when its turn comes."""
        for step in STEPS:
            if step.merit is _stability_if_useful:  # All are resampled, so they share the cores.
                parallel_map(step.merit, self.candidates[::-1])
            for found in sorted(self.candidates, key=step.merit, reverse=True):
                if all(self.passes(found, test) for test in step.tests):
                    yield step, found
