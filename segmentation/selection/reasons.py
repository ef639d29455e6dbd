"""The choice of K in one plain sentence."""

import math

from segmentry.selection.evidence import Evidence
from segmentry.selection.rule import USEFUL, ChoiceRule
from segmentry.selection.separation import APART, CLEARLY_APART
from segmentry.selection.stability_bars import STABLE

UNSUITED = "k-means does not suit the curved or nested shape of this data"


def reason(found: Evidence, rule: ChoiceRule, *, fixed: bool) -> str:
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


def _held(found: Evidence, rule: ChoiceRule) -> list[str]:
    said = {
        "natural": "are separated groups",
        "constructed": f"{_hold(found)}, though not all are separate groups",
        "unstable": "do not all survive resampling",
    }[rule.verdict(found)]
    best = rule.ranking[0]
    view = "agrees" if best is found else f"alone would give {best.k}"
    clauses = [f"K is held at {found.k}, and the evidence {view}"]
    if found.k > 1:
        clauses.append(f"these {found.k} segments {said} ({_stability(found)})")
    if rule.curved and not rule.natural(best):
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
    if rule.curved:
        data = UNSUITED
    elif any(other.separation.groups(CLEARLY_APART) > 1 for other in rule.candidates):
        data = "The customers fall only partly into separate groups"
    else:
        data = "The customers show no separate groups"
    if rule.verdict(found) == "constructed":
        return (
            f"{data}, so these {found.k} segments are the best supported cut, and they "
            f"{_hold(found)} ({_stability(found)})"
        )
    return (
        f"{data}, and no useful cut survives resampling, so these {found.k} segments are only the "
        f"least unstable ({_stability(found)})"
    )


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


def _hold(found: Evidence) -> str:
    if found.stability >= STABLE:
        return "survive resampling"
    return "keep their cores in resampling, with loose borders"


def _stability(found: Evidence) -> str:
    return f"stability {math.floor(100 * found.stability) / 100:.2f}"


def _too_small(rule: ChoiceRule) -> str:
    return f"under {100 * rule.min_share:g}% of customers (--min-share)"
