"""A small tree of thresholds that imitates the segments, with as few leaves as will do.

It starts with one leaf a segment, as in iterative mistake minimisation (Dasgupta et al. 2020,
arXiv:2002.12538), polishes each split against the whole tree's accuracy, as in tree alternating
optimisation (Carreira-Perpinan and Tavallali, NeurIPS 2018), and adds leaves only when it must.
CART would spend its leaves on purity, and leave small segments without one.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from segmentry.profiles.population import Floats, Indices
from segmentry.profiles.rules.boxes import Boxes, Split, Tree, boxes_of, conditions_in, shortenings
from segmentry.profiles.rules.row_sets import Rows, RowSets, count

CONDITIONS = 3
"""The conditions that a segment should need at most."""
AMPLE = 0.9
"""Up to this accuracy, leaves are also added where they keep within those conditions."""
WORDINESS, FREE_WORDINESS = 0.001, 0.004
"""The accuracy that a further condition must bring, before and after accuracy is enough."""
ALTERNATIVES = 3
"""The most boxes that one segment may have."""
STARTS, SPROUTS, MORE_LEAVES = 4, 3, 12
FEW, MANY = 6, 25
"""Up to FEW labels, a wider search is cheap. Above MANY, a few more leaves would change little."""


class _Candidate(NamedTuple):
    tree: Tree
    boxes: Boxes


def fit_boxes(bins: Indices, labels: Indices, appeal: Floats, enough: float) -> Boxes:
    """Boxes for each label, with as few conditions as reach an accuracy of `enough`.

    `bins` is features x rows of small integers, and `labels` is as a `RowSets` needs it.
    `appeal` is features x cuts: the accuracy that each cut is worth for being a round number.
    """
    if not bins.any():
        return {int(np.bincount(labels).argmax()): [{}]}
    sample = RowSets(bins, labels, appeal.shape[1])
    fitter = _Fitter(sample, appeal, enough)
    stems = [fitter.polish(tree) for tree in _starts(sample)]
    best = max(stems, key=lambda own: fitter.merit(own.boxes))
    if sample.k > MANY:
        return best.boxes
    for _ in range(MORE_LEAVES):
        accuracy = fitter.accuracy(best.boxes)
        if accuracy >= AMPLE:
            break
        stems = stems if sample.k <= FEW and accuracy < enough else [best]
        sprouts = [own for stem in stems for own in fitter.grow(stem)]
        grown = max([best, *sprouts], key=lambda own: fitter.merit(own.boxes))
        if grown is best:
            break
        best, stems = grown, [grown]
    return fitter.shorten(best.boxes)


def _starts(sample: RowSets) -> list[Tree]:
    """Trees with one leaf a label, each of whose splits parts few rows from their own label."""
    _, below, sizes = sample.tally(sample.everyone)

    @cache
    def best(group: tuple[int, ...]) -> list[tuple[int, Tree]]:
        if len(group) == 1:
            return [(0, group[0])]
        own = np.array(group)
        # The search branches only where that cannot take exponential time.
        is_wide = sample.k <= MANY and (len(group) <= FEW or len(group) == sample.k)
        partings = _partings(below[own], sizes[own], STARTS if is_wide else 1)
        found: list[tuple[int, Tree]] = []
        for mistakes, feature, cut, left in partings:
            (a, low), (b, high) = (best(tuple(own[s].tolist()))[0] for s in (left, ~left))
            found.append((mistakes + a + b, Split(feature, cut, low, high)))
        return sorted(found, key=itemgetter(0))

    return [tree for _, tree in best(tuple(range(sample.k)))]


class _Fitter:
    def __init__(self, sample: RowSets, appeal: Floats, enough: float) -> None:
        self.sample, self.appeal, self.enough = sample, appeal, enough

    def accuracy(self, boxes: Boxes) -> float:
        return sum(self.sample.inside(*own) for own in boxes.items()) / self.sample.size

    def merit(self, boxes: Boxes) -> tuple[int, bool, float]:
        """Every label needs a box. Once accuracy is enough, fewer words count for more."""
        accuracy, lengths = self.accuracy(boxes), [conditions_in(own) for own in boxes.values()]
        excess = sum(max(0, length - CONDITIONS) for length in lengths)
        if accuracy < self.enough:
            return len(boxes), False, accuracy - WORDINESS * excess
        return len(boxes), True, accuracy - excess - FREE_WORDINESS * sum(lengths)

    def shorten(self, boxes: Boxes) -> Boxes:
        """Takes conditions from the longest rules, for as long as that is a gain."""
        for label in list(boxes):
            while conditions_in(boxes[label]) > CONDITIONS:
                best = max([boxes, *shortenings(boxes, label, self.sample.inside)], key=self.merit)
                if best is boxes:
                    break
                boxes = best
        return boxes

    def polish(self, tree: Tree) -> _Candidate:
        for _ in range(4):
            tree, before = self._improve(tree, self.sample.everyone), tree
            if tree == before:
                break
        return _Candidate(tree, boxes_of(tree))

    def _improve(self, tree: Tree, rows: Rows) -> Tree:
        """Moves each split to where most rows end up right, given the subtrees under it."""
        if isinstance(tree, int):
            return tree
        sample = self.sample
        on_left, on_right = (
            sample.below(sample.right(side) & rows) for side in (tree.left, tree.right)
        )
        gain = on_left - on_right + self.appeal * count(rows)
        if gain.max() > gain[tree.feature, tree.cut - 1]:
            tree = Split(*_best_cut(gain), tree.left, tree.right)
        left = sample.left_of(tree)
        children = self._improve(tree.left, rows & left), self._improve(tree.right, rows & ~left)
        return Split(tree.feature, tree.cut, *children)

    def grow(self, stem: _Candidate) -> list[_Candidate]:
        """The most promising trees with one more leaf."""
        full = [label for label, own in stem.boxes.items() if len(own) >= ALTERNATIVES]
        sprouts = self._sprouts(stem.tree, self.sample.everyone, full)
        return [self.polish(tree) for _, tree in nlargest(SPROUTS, sprouts, key=itemgetter(0))]

    def _sprouts(self, tree: Tree, rows: Rows, full: list[int]) -> Iterator[tuple[int, Tree]]:
        """For each leaf, the tree in which a part of it goes to another label, and the gain."""
        if isinstance(tree, Split):
            left = self.sample.left_of(tree)
            for gain, child in self._sprouts(tree.left, rows & left, full):
                yield gain, replace(tree, left=child)
            for gain, child in self._sprouts(tree.right, rows & ~left, full):
                yield gain, replace(tree, right=child)
        elif rows.any():
            labels, below, sizes = self.sample.tally(rows)
            sides = np.stack([below, sizes[:, None, None] - below])
            gains = sides - sides[:, labels == tree].sum(axis=1, keepdims=True)
            gains[:, [label in full for label in labels.tolist()]] = 0
            side, at, feature, cut = map(int, np.unravel_index(gains.argmax(), gains.shape))
            if gains.max() > 0:
                children = (tree, int(labels[at])) if side else (int(labels[at]), tree)
                yield int(gains.max()), Split(feature, cut + 1, *children)


def _best_cut(gain: Floats | Indices) -> tuple[int, int]:
    """The feature and cut of the highest gain. Of equals, the middle one leaves the most room."""
    feature = int(gain.max(axis=1).argmax())
    ties = np.flatnonzero(gain[feature] == gain.max())
    return feature, int(ties[len(ties) // 2]) + 1


def _partings(
    below: Indices, sizes: Indices, ways: int
) -> Iterator[tuple[int, int, int, np.ndarray]]:
    """The best few ways to part labels in two: mistakes, feature, cut and which labels go left."""
    above = sizes[:, None, None] - below
    left = below > above
    # Where every label leans one way, the one that leans least is sent the other.
    least = np.arange(len(sizes))[:, None, None] == np.abs(below - above).argmin(axis=0)
    left ^= least & (left == left[0]).all(axis=0)
    mistakes = np.where(left, above, below).sum(axis=0)
    taken = sizes.sum() + 1
    for _ in range(ways):
        if mistakes.min() == taken:
            return
        feature, cut = _best_cut(-mistakes)
        chosen = left[:, feature, cut - 1]
        yield int(mistakes.min()), feature, cut, chosen
        same = left == chosen[:, None, None]
        mistakes[same.all(axis=0) | ~same.any(axis=0)] = taken
