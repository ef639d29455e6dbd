"""The one rule that turns evidence into a K and a verdict."""

from collections.abc import Iterable
from typing import Literal

from segmentry.selection.evidence import Evidence
from segmentry.selection.separation import CLEARLY_APART
from segmentry.selection.stability import STABLE

Verdict = Literal["natural", "constructed", "unstable"]

USEFUL = range(3, 9)  # Fewer segments of a continuum say little, and more are hard to act on.


def verdict(found: Evidence) -> Verdict:
    if found.separation.complete:
        return "natural"
    return "constructed" if found.stability >= STABLE else "unstable"


def ranked(candidates: Iterable[Evidence], min_share: float) -> list[Evidence]:
    """The Ks from best to worst. Each line of the key only settles ties in those above it."""

    def merit(found: Evidence) -> tuple[float, ...]:
        stable = found.stability >= STABLE
        return (
            min(found.smallest_share, min_share),
            found.k if found.separation.complete else 0,
            found.k > 1,
            -max(USEFUL[0] - found.k, found.k - USEFUL[-1], 0),
            stable,
            found.separation.groups(CLEARLY_APART) if stable else 0,
            found.silhouette if stable else found.stability,
            -found.k,
        )

    return sorted(candidates, key=merit, reverse=True)


def clearly_better(new: Evidence, old: Evidence) -> bool:
    """Whether `new` shows groups that `old` merges or cuts, by more than chance could make it.

    A pair of segments counts as apart from 2 standard errors. Here it must pass 4 in `new` and
    fall under 0 in `old`, so a pair near the line cannot turn the answer from week to week.
    """
    groups = new.separation.groups(CLEARLY_APART)
    old_groups = old.separation.groups(0)
    return groups > old_groups or (groups == new.k > 1 and old_groups < old.k)
