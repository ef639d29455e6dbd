"""A small tree of thresholds that imitates the segments, with as few leaves as will do.

It starts with one leaf a segment, as in iterative mistake minimisation (Dasgupta et al. 2020,
arXiv:2002.12538), polishes each split against the whole tree's accuracy, as in tree alternating
optimisation (Carreira-Perpinan and Tavallali, NeurIPS 2018), and adds leaves only when it must.
CART would spend its leaves on purity, and leave small segments without one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from segmentry.segments.population import Indices

ENOUGH = 0.865
"""The accuracy at which no leaf is added: 85%, with a margin for having fitted on a sample."""
CONDITIONS = 3
"""The conditions that a segment should need at most. Each further one costs `WORDINESS`."""
WORDINESS = 0.002
ALTERNATIVES = 3
"""The most leaves that one segment may have."""
STARTS = 4

Box = dict[int, tuple[int | None, int | None]]
"""For each feature with a condition, its first bin and the bin after its last. None is no limit."""


@dataclass(frozen=True)
class Split:
    """Rows in a bin below `cut` go left. A child that is an integer is a leaf with that label."""

    feature: int
    cut: int
    left: "Split | int"
    right: "Split | int"


Tree = Split | int


def fit_boxes(bins: Indices, labels: Indices) -> dict[int, list[Box]]:
    """Boxes for each label that together cover the space and never overlap.

    `bins` is features x rows of small integers, and `labels` has every value from 0 to its highest.
    """
    if not bins.any():
        return {int(np.bincount(labels).argmax()): [{}]}
    fitter = _Fitter(bins, labels)
    tree = max(map(fitter.polish, fitter.starts()), key=fitter.score)
    for _ in range(min(2 * fitter.k, 12)):
        if fitter.accuracy(tree) >= ENOUGH or not (grown := fitter.grow(tree)):
            break
        tree = grown
    return _boxes(tree)


class _Fitter:
    def __init__(self, bins: Indices, labels: Indices) -> None:
        self.bins, self.labels = bins, labels
        self.k, self.width = int(labels.max()) + 1, int(bins.max()) + 1
        self.rows = np.arange(len(labels))

    def predict(self, tree: Tree, rows: Indices) -> Indices:
        if isinstance(tree, int):
            return np.full(len(rows), tree)
        left = self.bins[tree.feature, rows] < tree.cut
        labels = np.empty(len(rows), int)
        labels[left] = self.predict(tree.left, rows[left])
        labels[~left] = self.predict(tree.right, rows[~left])
        return labels

    def accuracy(self, tree: Tree) -> float:
        return float(np.mean(self.predict(tree, self.rows) == self.labels))

    def score(self, tree: Tree) -> float:
        boxes = _boxes(tree)
        excess = sum(max(0, sum(map(len, own)) - CONDITIONS) for own in boxes.values())
        return self.accuracy(tree) - WORDINESS * excess - (self.k - len(boxes))

    def below(self, rows: Indices, groups: Indices, count: int) -> Indices:
        """Groups x features x cuts: how many of the rows lie below each cut, from 1 up."""
        features = len(self.bins)
        cells = (groups * features + np.arange(features)[:, None]) * self.width + self.bins[:, rows]
        counts = np.bincount(cells.ravel(), minlength=count * features * self.width)
        return counts.reshape(count, features, self.width).cumsum(axis=2)[:, :, :-1]

    def starts(self) -> list[Tree]:
        """Trees with one leaf a label, each of whose splits parts few rows from their own label."""
        below, sizes = self.below(self.rows, self.labels, self.k), np.bincount(self.labels)

        @cache
        def best(group: tuple[int, ...]) -> list[tuple[int, Tree]]:
            if len(group) == 1:
                return [(0, group[0])]
            own = np.array(group)
            # The search branches only where that cannot take exponential time.
            breadth = STARTS if len(group) <= 6 or len(group) == self.k else 1
            found: list[tuple[int, Tree]] = []
            for mistakes, feature, cut, left in _partings(below[own], sizes[own], breadth):
                (a, low), (b, high) = (best(tuple(own[s].tolist()))[0] for s in (left, ~left))
                found.append((mistakes + a + b, Split(feature, cut, low, high)))
            return sorted(found, key=lambda pair: pair[0])

        return [tree for _, tree in best(tuple(range(self.k)))]

    def polish(self, tree: Tree) -> Tree:
        for _ in range(4):
            tree, before = self._improve(tree, self.rows), tree
            if tree == before:
                break
        return tree

    def _improve(self, tree: Tree, rows: Indices) -> Tree:
        """Moves each split to where most rows end up right, given the subtrees under it."""
        if isinstance(tree, int):
            return tree
        truth = self.labels[rows]
        wants_right = self.predict(tree.right, rows) == truth
        cares = wants_right != (self.predict(tree.left, rows) == truth)
        below = self.below(rows[cares], wants_right[cares].astype(int), 2)
        gain = below[0] - below[1]
        feature, cut = tree.feature, tree.cut
        if gain.max() > gain[feature, cut - 1]:
            feature, cut = _best_cut(gain)
        left = self.bins[feature, rows] < cut
        return Split(
            feature,
            cut,
            self._improve(tree.left, rows[left]),
            self._improve(tree.right, rows[~left]),
        )

    def grow(self, tree: Tree) -> Tree | None:
        """The best tree with one more leaf, if it is worth its extra words."""
        full = [label for label, own in _boxes(tree).items() if len(own) >= ALTERNATIVES]
        sprouts = sorted(self._sprouts(tree, self.rows, full), key=lambda pair: -pair[0])
        options = [self.polish(sprout) for _, sprout in sprouts[:2]]
        best = max([tree, *options], key=self.score)
        return None if best is tree else best

    def _sprouts(self, tree: Tree, rows: Indices, full: list[int]) -> Iterator[tuple[int, Tree]]:
        """For each leaf, the tree in which a part of it goes to another label, and the gain."""
        if isinstance(tree, Split):
            left = self.bins[tree.feature, rows] < tree.cut
            for gain, child in self._sprouts(tree.left, rows[left], full):
                yield gain, replace(tree, left=child)
            for gain, child in self._sprouts(tree.right, rows[~left], full):
                yield gain, replace(tree, right=child)
            return
        below = self.below(rows, self.labels[rows], self.k)
        above = np.bincount(self.labels[rows], minlength=self.k)[:, None, None] - below
        gains = np.stack([below - below[tree], above - above[tree]])
        gains[:, full] = 0
        side, label, feature, cut = map(int, np.unravel_index(gains.argmax(), gains.shape))
        if gains.max() > 0:
            children = (tree, label) if side else (label, tree)
            yield int(gains.max()), Split(feature, cut + 1, *children)


def _best_cut(gain: Indices) -> tuple[int, int]:
    """The feature and cut of the highest gain. Of equals, the middle one leaves the most room."""
    feature = int(gain.max(axis=1).argmax())
    ties = np.flatnonzero(gain[feature] == gain.max())
    return feature, int(ties[len(ties) // 2]) + 1


def _partings(
    below: Indices, sizes: Indices, count: int
) -> Iterator[tuple[int, int, int, np.ndarray]]:
    """The best few ways to part labels in two: mistakes, feature, cut and which labels go left."""
    above = sizes[:, None, None] - below
    left = below > above
    # Where every label leans one way, the one that leans least is sent the other.
    least = np.arange(len(sizes))[:, None, None] == np.abs(below - above).argmin(axis=0)
    left ^= least & (left == left[0]).all(axis=0)
    mistakes = np.where(left, above, below).sum(axis=0)
    taken = sizes.sum() + 1
    for _ in range(count):
        if mistakes.min() == taken:
            return
        feature, cut = _best_cut(-mistakes)
        chosen = left[:, feature, cut - 1]
        yield int(mistakes.min()), feature, cut, chosen
        same = left == chosen[:, None, None]
        mistakes[same.all(axis=0) | ~same.any(axis=0)] = taken


def _boxes(tree: Tree) -> dict[int, list[Box]]:
    boxes: dict[int, list[Box]] = {}

    def walk(node: Tree, box: Box) -> None:
        if isinstance(node, int):
            boxes.setdefault(node, []).append(box)
            return
        first, after = box.get(node.feature, (None, None))
        if first is not None and node.cut <= first:
            walk(node.right, box)
        elif after is not None and node.cut >= after:
            walk(node.left, box)
        else:
            walk(node.left, {**box, node.feature: (first, node.cut)})
            walk(node.right, {**box, node.feature: (node.cut, after)})

    walk(tree, {})
    return boxes
