"""The tests that a K can pass, and their thresholds.

The report reads them too, so this module loads no kernel.
"""

from enum import StrEnum

# Hennig's (2007) reading of a segment's stability. Between the two, its core is there in every
# resample but its borders move.
STABLE, DISSOLVED = 0.75, 0.6
USEFUL = range(3, 9)  # Fewer segments of a continuum say little, and more are hard to act on.
FEWEST_MEMBERS = 10  # On average. Without this, a handful of customers would get a segment each.
# On order histories, cuts into fewer segments than this often explain under 90% of the later
# spending that eight explain (benchmarks/segment_quality.py).
DETAILED = 5
# Gaussian groups of unequal spread, cut into more pieces, gain up to about 0.25 in the gap. A
# group that is itself a continuum of customers gains 0.7.
GAP_GAIN = 0.3
SILHOUETTE_SHARE = 2 / 3


class Criterion(StrEnum):
    """A test of one K. The rule applies them in this order, so the costly resampling comes last."""

    SIZE = "size"
    GROUPS = "groups"
    RANGE = "range"
    ELBOW = "elbow"
    GAP = "gap"
    DETAIL = "detail"
    SILHOUETTE = "silhouette"
    SURVIVAL = "survival"
    STABILITY = "stability"

    @property
    def meaning(self) -> str:
        """What is true of a K that passes."""
        return _MEANINGS[self]


_MEANINGS = {
    Criterion.SIZE: "No segment is too small (--min-share).",
    Criterion.GROUPS: "Each segment is a separate group, with few customers between it and others.",
    Criterion.RANGE: (
        f"K is from {USEFUL[0]} to {USEFUL[-1]}, and above {USEFUL[0]} only with {FEWEST_MEMBERS} "
        "customers for each segment."
    ),
    Criterion.ELBOW: "K is at the elbow of the WCSS curve, or past it.",
    Criterion.GAP: f"No higher K up to {USEFUL[-1]} beats its gap statistic by over {GAP_GAIN}.",
    Criterion.DETAIL: f"K is at least {DETAILED}.",
    Criterion.SILHOUETTE: (
        f"The silhouette is at least {SILHOUETTE_SHARE:.0%} of the best from K={USEFUL[0]} to "
        f"{USEFUL[-1]}."
    ),
    Criterion.SURVIVAL: f"Every segment has a stability of {DISSOLVED} or more.",
    Criterion.STABILITY: f"Every segment has a stability of {STABLE} or more.",
}

# What `ruled_out_by` says of a K that failed none of the tests that applied.
FINER = "finer"  # A higher K passed them too.
OUTSIDE = "k_min, k_max"  # It was fitted only because it was given, or is a stored model's.
