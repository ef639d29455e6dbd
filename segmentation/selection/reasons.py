"""The choice of K in one plain sentence."""

from segmentry.selection.evidence import Evidence
from segmentry.selection.rule import verdict
from segmentry.selection.separation import CLEARLY_APART
from segmentry.selection.stability import STABLE


def reason(
    found: Evidence, order: list[Evidence], min_share: float, *, fixed: bool, curved: bool
) -> str:
    """Why K is `found`, given the candidates in the rule's `order`."""
    least = f"{100 * min_share:g}% of customers"
    if fixed:
        clauses = [_held(found)]
        if order[0] is not found:
            clauses.append(f"the evidence alone would give {order[0].k}")
    elif found.k == 1:
        clauses = [_single(found, order, least)]
    else:
        clauses = [_chosen(found, curved), *_limits(found, order, least)]
    if curved and (fixed or found.k == 1):
        clauses.append("k-means does not suit the data's curved or nested shape")
    if found.smallest_share < min_share:
        clauses.append(f"the smallest segment is under {least}")
    return "; ".join(clauses) + "."


def _held(found: Evidence) -> str:
    if found.k == 1:
        return "K is held at 1, so all customers are in one segment"
    said = {
        "natural": "are separated groups",
        "constructed": "are not all separate groups, but survive resampling",
        "unstable": "do not all survive resampling",
    }[verdict(found)]
    return f"K is held at {found.k}, and these segments {said} (stability {found.stability:.2f})"


def _single(found: Evidence, order: list[Evidence], least: str) -> str:
    if found.fit.wcss == 0:
        return "No two customers differ, so there is one segment"
    if len(order) == 1:
        return "The range allows only one segment"
    return f"Every cut leaves a segment under {least} (--min-share), so there is one segment"


def _chosen(found: Evidence, curved: bool) -> str:
    if verdict(found) == "natural":
        return (
            f"The customers fall into {found.k} separated groups "
            f"(silhouette {found.silhouette:.2f})"
        )
    groups = found.separation.groups(CLEARLY_APART)
    if curved:
        data = "k-means does not suit the curved or nested shape of this data"
    elif groups > 1:
        data = "The customers fall only partly into separate groups"
    else:
        data = "The customers show no separate groups"
    if verdict(found) == "constructed":
        return (
            f"{data}, and {found.k} segments are the best supported cut that survives resampling "
            f"(stability {found.stability:.2f})"
        )
    return (
        f"{data}, and no useful cut survives resampling, so these {found.k} segments are only the "
        f"least unstable (stability {found.stability:.2f}, where {STABLE} is stable)"
    )


def _limits(found: Evidence, order: list[Evidence], least: str) -> list[str]:
    """Where the options, and not the data, may have settled the choice."""
    ks = [other.k for other in order]
    clauses = []
    if finer := [other.k for other in order if other.k > found.k and other.separation.complete]:
        clauses.append(f"{max(finer)} groups are separated, but one is under {least} (--min-share)")
    if found.k == max(ks) and found.fit.wcss > 0:
        clauses.append(f"{found.k} is the upper edge of the range tried, so try a higher --k-max")
    elif found.k == min(ks):
        clauses.append(f"{found.k} is the lower edge of the range tried, so try a lower --k-min")
    return clauses
