"""A small tree of thresholds that imitates the segments, with as few leaves as will do.

It starts with one leaf a segment, as in iterative mistake minimisation (Dasgupta et al. 2020,
arXiv:2002.12538), polishes each split against the whole tree's accuracy, as in tree alternating
optimisation (Carreira-Perpinan and Tavallali, NeurIPS 2018), and adds leaves only when it must.
CART would spend its leaves on purity, and leave small segments without one.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from segmentry.segments.boxes import Box, Split, Tree, boxes_of, conditions_in
from segmentry.segments.population import Floats, Indices

CONDITIONS = 3
"""The conditions that a segment should need at most."""
WORDINESS = 0.001
"""The accuracy that each further condition must bring."""
ALTERNATIVES = 3
"""The most boxes that one segment may have."""
STARTS, SPROUTS, MORE_LEAVES = 4, 3, 12
FEW = 6
"""Up to this many labels, a wider search is cheap."""


class _Candidate(NamedTuple):
    tree: Tree
    boxes: dict[int, list[Box]]
    accuracy: float
    excess: int
    """Conditions beyond those that segments should need."""


def fit_boxes(
    bins: Indices, labels: Indices, appeal: Floats, enough: float
) -> dict[int, list[Box]]:
    """Boxes for each label that together cover the space.

    `bins` is features x rows of small integers, and `labels` has every value from 0 to its highest.
    `appeal` is features x cuts: the accuracy that each cut is worth for being a round number.
    Leaves are added until the accuracy is `enough`.
    """
    if not bins.any():
        return {int(np.bincount(labels).argmax()): [{}]}
    fitter = _Fitter(bins, labels, appeal)

    def merit(candidate: _Candidate) -> tuple[int, bool, float]:
        """Every label needs a box. Once accuracy is enough, fewer words count for more."""
        is_enough = candidate.accuracy >= enough
        cost = 1 if is_enough else WORDINESS
        return len(candidate.boxes), is_enough, candidate.accuracy - cost * candidate.excess

    stems = [fitter.polish(tree) for tree in fitter.starts()]
    best = max(stems, key=merit)
    for _ in range(MORE_LEAVES):
        if best.accuracy >= enough:
            break
        stems = stems if fitter.k <= FEW else [best]
        grown = max([best, *(own for stem in stems for own in fitter.grow(stem))], key=merit)
        if grown is best:
            break
        best, stems = grown, [grown]
    return best.boxes


class _Fitter:
    def __init__(self, bins: Indices, labels: Indices, appeal: Floats) -> None:
        self.bins, self.labels, self.appeal = bins, labels, appeal * len(labels)
        self.k, self.width = int(labels.max()) + 1, appeal.shape[1] + 1
        self.rows = np.arange(len(labels))

    def predict(self, tree: Tree, rows: Indices) -> Indices:
        if isinstance(tree, int):
            return np.full(len(rows), tree)
        left = self.bins[tree.feature, rows] < tree.cut
        labels = np.empty(len(rows), int)
        labels[left] = self.predict(tree.left, rows[left])
        labels[~left] = self.predict(tree.right, rows[~left])
        return labels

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
            breadth = STARTS if len(group) <= FEW or len(group) == self.k else 1
            found: list[tuple[int, Tree]] = []
            for mistakes, feature, cut, left in _partings(below[own], sizes[own], breadth):
                (a, low), (b, high) = (best(tuple(own[s].tolist()))[0] for s in (left, ~left))
                found.append((mistakes + a + b, Split(feature, cut, low, high)))
            return sorted(found, key=lambda pair: pair[0])

        return [tree for _, tree in best(tuple(range(self.k)))]

    def polish(self, tree: Tree) -> _Candidate:
        for _ in range(4):
            tree, before = self._improve(tree, self.rows), tree
            if tree == before:
                break
        boxes = boxes_of(tree)
        accuracy = float(np.mean(self.predict(tree, self.rows) == self.labels))
        excess = sum(max(0, conditions_in(own) - CONDITIONS) for own in boxes.values())
        return _Candidate(tree, boxes, accuracy, excess)

    def _improve(self, tree: Tree, rows: Indices) -> Tree:
        """Moves each split to where most rows end up right, given the subtrees under it."""
        if isinstance(tree, int):
            return tree
        truth = self.labels[rows]
        wants_right = self.predict(tree.right, rows) == truth
        cares = wants_right != (self.predict(tree.left, rows) == truth)
        below = self.below(rows[cares], wants_right[cares].astype(int), 2)
        gain = below[0] - below[1] + self.appeal * (len(rows) / len(self.rows))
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

    def grow(self, stem: _Candidate) -> list[_Candidate]:
        """The most promising trees with one more leaf."""
        full = [label for label, own in stem.boxes.items() if len(own) >= ALTERNATIVES]
        sprouts = sorted(self._sprouts(stem.tree, self.rows, full), key=lambda pair: -pair[0])
        return [self.polish(sprout) for _, sprout in sprouts[:SPROUTS]]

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


def _best_cut(gain: Floats | Indices) -> tuple[int, int]:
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
