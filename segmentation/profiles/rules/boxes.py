"""A tree of thresholds, and the boxes that it gives each label, in few conditions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

END = 10**6
"""Beyond every bin."""

Box = dict[int, tuple[int, int]]
"""For each feature with a condition, its first bin and the bin after its last: 0 to END is all."""
Boxes = dict[int, list[Box]]
"""By label. A label's own boxes may overlap, but never another label's."""


@dataclass(frozen=True)
class Split:
    """Rows in a bin below `cut` go left. A child that is an integer is a leaf with that label."""

    feature: int
    cut: int
    left: "Split | int"
    right: "Split | int"


Tree = Split | int


def boxes_of(tree: Tree) -> Boxes:
    """Each label's part of the space."""
    leaves = _leaves(tree, {})
    boxes: Boxes = {}
    for label, box in leaves:
        boxes.setdefault(label, []).append(box)
    for label, own in boxes.items():
        if len(own) > 1:
            foreign = [box for other, box in leaves if other != label]
            own[:] = _simplified([_widened(box, foreign) for box in own])
    return boxes


def factored(boxes: list[Box]) -> tuple[Box, list[Box]]:
    """The conditions that all boxes share and each one's remainder, where that is one condition.

    Otherwise nothing is shared, as the rule would need brackets.
    """
    shared = {f: span for f, span in boxes[0].items() if all(b.get(f) == span for b in boxes)}
    rests = [{f: span for f, span in box.items() if f not in shared} for box in boxes]
    return (shared, rests) if all(len(rest) == 1 for rest in rests) else ({}, boxes)


def conditions_in(boxes: list[Box]) -> int:
    shared, rests = factored(boxes)
    return len(shared) + sum(map(len, rests))


def shortenings(
    boxes: Boxes, label: int, worth: Callable[[int, list[Box]], int]
) -> Iterator[Boxes]:
    """The ways for a label to do without one of its boxes or conditions.

    Boxes need not fill the space as a tree's leaves do. So others can step back from the box that
    grows, each by the bound that leaves it the most `worth`.
    """
    own = boxes[label]
    for i, box in enumerate(own):
        rest = own[:i] + own[i + 1 :]
        if rest:
            yield boxes | {label: rest}
        for feature in box:
            wider = _without(box, feature)
            changed = {label: _simplified([*rest, wider])}
            for other in boxes.keys() - {label}:
                options = (_clear_of(wider, theirs) for theirs in boxes[other])
                changed[other] = _simplified(
                    [max(o, key=lambda box: worth(other, [box])) for o in options if o]
                )
            if all(changed.values()):
                yield boxes | changed


def _clear_of(obstacle: Box, box: Box) -> list[Box]:
    """The largest parts of a box that lie outside another."""
    if not _overlap(box, obstacle):
        return [box]
    parts = []
    for feature, (low, high) in obstacle.items():
        first, after = box.get(feature, (0, END))
        parts += [box | {feature: (a, b)} for a, b in ((first, low), (high, after)) if a < b]
    return parts


def _simplified(boxes: list[Box]) -> list[Box]:
    """Without those that lie inside another."""
    kept: list[Box] = []
    for box in boxes:
        if not any(_contains(other, box) for other in kept):
            kept = [*(other for other in kept if not _contains(box, other)), box]
    return kept


def _without(box: Box, feature: int) -> Box:
    return {f: span for f, span in box.items() if f != feature}


def _leaves(tree: Tree, box: Box) -> list[tuple[int, Box]]:
    if isinstance(tree, int):
        return [(tree, box)]
    first, after = box.get(tree.feature, (0, END))
    if not first < tree.cut < after:
        return _leaves(tree.right if tree.cut <= first else tree.left, box)
    left, right = ({**box, tree.feature: span} for span in ((first, tree.cut), (tree.cut, after)))
    return _leaves(tree.left, left) + _leaves(tree.right, right)


def _widened(box: Box, foreign: list[Box]) -> Box:
    """The box without each condition that only parts it from its own label's other boxes."""
    for feature in list(box):
        wider = _without(box, feature)
        if not any(_overlap(wider, other) for other in foreign):
            box = wider
    return box


def _overlap(a: Box, b: Box) -> bool:
    return all(max(a[f][0], b[f][0]) < min(a[f][1], b[f][1]) for f in a.keys() & b.keys())


def _contains(outer: Box, inner: Box) -> bool:
    spans = ((span, inner.get(feature, (0, END))) for feature, span in outer.items())
    return all(first <= own[0] and own[1] <= after for (first, after), own in spans)
