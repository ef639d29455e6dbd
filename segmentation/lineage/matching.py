"""Which of a new model's segments carry on an old model's, and under which ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from segmentry.model.model import Ids
from segmentry.model.scaling import Floats

# Below this Jaccard overlap two segments are different kinds of customer, even if each is the
# other's best match. An even split leaves 0.5.
SAME_SEGMENT = 0.4
STRAY = 4.0  # In typical distances to a centre.
DISTINCT_COLOURS = 10
ABSENT = -1
"""In place of a segment id: the run did not have the customer."""


@dataclass(frozen=True)
class Link:
    change: str
    old_id: int | None
    new_label: int | None
    customers: int


@dataclass(frozen=True)
class Match:
    inherited: list[int | None]
    """For each new centre, the id that it keeps, if any."""
    links: list[Link]


def match_segments(old_ids: Ids, by_old_model: Ids, last_run: Ids, labels: Ids, k: int) -> Match:
    """Pair old and new segments by optimal assignment on the customers that they share.

    Row for row, `by_old_model` and `last_run` hold segment ids and `labels` positions among the k
    new centres. Both views count: by the old model alone, a large new group far from every centre
    would take the nearest segment's id from the customers who have always been in it.
    """
    from scipy.optimize import linear_sum_assignment

    today, before = (_crossed(old_ids, view, labels, k) for view in (by_old_model, last_run))
    if not before.any():
        before = today
    overlap = (_jaccard(today) + _jaccard(before)) / 2
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    heirs = {int(new): int(old) for old, new in pairs if overlap[old, new] >= SAME_SEGMENT}

    def link(change: str, old: int, new: int) -> Link:
        return Link(change, int(old_ids[old]), new, int(today[old, new]))

    links = [link("continued", old, new) for new, old in heirs.items()]
    agreed = np.minimum(today, before)
    for new in sorted(set(range(k)) - set(heirs)):
        old, size = int(agreed[:, new].argmax()), int(np.count_nonzero(labels == new))
        is_split = 2 * agreed[old, new] > size
        links.append(link("split", old, new) if is_split else Link("appeared", None, new, size))
    for old in sorted(set(range(len(old_ids))) - set(heirs.values())):
        new, size = int(today[old].argmax()), int(today[old].sum())
        if any(known.old_id == old_ids[old] for known in links):
            continue
        is_merged = 2 * agreed[old, new] > max(size, before[old].sum())
        ended = Link("ended", int(old_ids[old]), None, size)
        links.append(link("merged", old, new) if is_merged else ended)
    return Match([int(old_ids[heirs[new]]) if new in heirs else None for new in range(k)], links)


def without_strays(segment_ids: Ids, distance: Floats, radius: float) -> Ids:
    """ABSENT for those who lie far from their segment's centre, and are in it for want of a better.

    Otherwise a new group that has sat in a segment for some runs could take its id at a redraw.
    """
    is_near = distance <= STRAY * radius
    return np.where(is_near, segment_ids, ABSENT) if is_near.mean() >= 0.2 else segment_ids


def assign_ids(inherited: list[int | None], unused_ids: Iterator[int]) -> Ids:
    return np.array([kept or next(unused_ids) for kept in inherited], dtype=np.int32)


def assign_colours(segment_ids: list[int], earlier: dict[int, int]) -> dict[int, int]:
    """Continuing segments keep their colour. `earlier` lists every stored one, newest first.

    A new segment takes a colour that none has had, or else the one that has been free longest.
    """
    taken = {earlier[i] for i in segment_ids if i in earlier}
    used = list(dict.fromkeys(earlier.values()))
    unused = [colour for colour in range(DISTINCT_COLOURS) if colour not in used]
    beyond = (colour for colour in count(DISTINCT_COLOURS) if colour not in used)
    free = (colour for colour in chain(unused, reversed(used), beyond) if colour not in taken)
    return {i: earlier[i] if i in earlier else next(free) for i in segment_ids}


def _crossed(old_ids: Ids, segment_ids: Ids, labels: Ids, k: int) -> Floats:
    """(old segments, k) counts of customers."""
    counts = [np.bincount(labels[segment_ids == old], minlength=k) for old in old_ids]
    return np.array(counts, dtype=np.float64)


def _jaccard(counts: Floats) -> Floats:
    union = counts.sum(axis=1, keepdims=True) + counts.sum(axis=0, keepdims=True) - counts
    return np.asarray(counts / np.maximum(union, 1))
