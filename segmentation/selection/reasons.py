"""The choice of K in plain sentences."""

from segmentry.selection.evidence import Evidence
from segmentry.selection.rule import ChoiceRule
from segmentry.selection.separation import APART, CLEARLY_APART
from segmentry.selection.thresholds import DISSOLVED, STABLE, USEFUL, Criterion

UNSUITED = "k-means does not suit the curved or nested shape of this data"


def grounds(found: Evidence, rule: ChoiceRule, *, fixed: bool) -> str:
    """Why K is `found`, or what the evidence says of it if it was `fixed`."""
    if fixed:
        clauses = _held(found, rule)
    elif found.k == 1:
        clauses = [_single(found, rule)]
    else:
        clauses = [_chosen(found, rule), *_limits(found, rule)]
    if found.smallest_share < rule.min_share:
        clauses.append(f"the smallest segment is {_too_small(rule)}")
    return "; ".join(clauses) + "."


def how_they_hold(
    k: int, stability: float, *, algorithm: str = "kmeans", is_remembered: bool = False
) -> str:
    """A sentence on the least stable of k segments, measured today or when they were drawn."""
    if k == 1:
        return ""
    if stability >= STABLE:
        said = "survive resampling"
    elif stability >= DISSOLVED:
        said = "keep their cores in resampling, with loose borders"
    else:
        said = "do not all survive resampling"
    when = " when they were drawn" if is_remembered else ""
    these = "These" if algorithm == "kmeans" else f"Drawn by {algorithm} and not k-means, these"
    return f"{these} {k} segments {said} (stability {stability:.2f}{when})."


def _held(found: Evidence, rule: ChoiceRule) -> list[str]:
    view = "agrees" if rule.best is found else f"alone would give {rule.best.k}"
    clauses = [f"K is held at {found.k}, and the evidence {view}"]
    if rule.curved and not rule.natural(rule.best):
        clauses.append(UNSUITED)
    return clauses


def _single(found: Evidence, rule: ChoiceRule) -> str:
    if found.finest:
        return "No two customers differ, so there is one segment"
    if len(rule.candidates) == 1:
        return "The range of K allows only one segment"
    return f"There is one segment, because every cut leaves a segment {_too_small(rule)}"


def _chosen(found: Evidence, rule: ChoiceRule) -> str:
    if rule.natural(found):
        return (
            f"The customers fall into {found.k} separated groups "
            f"(silhouette {found.silhouette:.2f})"
        )
    return f"{_shape(found, rule)}, {_cut(found, rule)}"


def _shape(found: Evidence, rule: ChoiceRule) -> str:
    if rule.curved:
        return UNSUITED
    if coarse := [
        other.k for other in rule.candidates if other.k < found.k and rule.natural(other)
    ]:
        return f"The customers fall into {max(coarse)} groups that are too broad to act on"
    if any(other.separation.groups(CLEARLY_APART) > 1 for other in rule.candidates):
        return "The customers fall only partly into separate groups"
    return "The customers show no separate groups"


def _cut(found: Evidence, rule: ChoiceRule) -> str:
    """Which step of the rule chose this K."""
    k, tests = found.k, rule.step.tests
    if Criterion.STABILITY in tests:
        return (
            f"so K={k} is the finest cut that passes the elbow, gap, silhouette and stability tests"
        )
    if Criterion.DETAIL in tests:
        return (
            f"and no fine cut is fully stable, so K={k} is the finest that passes the elbow, gap, "
            "silhouette and survival tests"
        )
    if Criterion.SURVIVAL in tests:
        return f"and no cut passes every test, so K={k} is the finest that passes the survival test"
    if Criterion.RANGE in tests:
        return f"and no useful cut survives resampling, so K={k} is only the least unstable"
    return f"and no K passes both the size and range tests, so the nearest is taken: K={k}"


def _limits(found: Evidence, rule: ChoiceRule) -> list[str]:
    """Where the options, and not the data, may have settled the choice."""
    ks = [other.k for other in rule.candidates]
    clauses = []
    if finer := [other.k for other in rule.candidates if other.k > found.k and rule.natural(other)]:
        clauses.append(f"K={max(finer)} finds more groups, but one is {_too_small(rule)}")
    if found.k not in USEFUL and set(ks) & set(USEFUL) and not rule.natural(found):
        clauses.append(f"each K from {USEFUL[0]} to {USEFUL[-1]} leaves one {_too_small(rule)}")
    if found.k == max(ks) and not found.finest:
        clauses.append(f"{found.k} is the upper edge of the range, so try a higher --k-max")
    elif found.k == min(ks):
        clauses.append(f"{found.k} is the lower edge of the range, so try a lower --k-min")
    elif not rule.natural(found) and _more_groups_ahead(rule):
        clauses.append(f"more groups may lie beyond {max(ks)}, so try a higher --k-max")
    return clauses


def _more_groups_ahead(rule: ChoiceRule) -> bool:
    """Whether the highest K tried is mostly separate groups, and has the best silhouette."""
    last = max(rule.candidates, key=lambda other: other.k)
    mostly_apart = last.separation.groups(APART) > last.k / 2
    return mostly_apart and rule.sharpest(last) and not (rule.curved or last.finest)


def _too_small(rule: ChoiceRule) -> str:
    return f"under {100 * rule.min_share:g}% of customers (--min-share)"
