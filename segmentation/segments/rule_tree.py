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
from numpy.typing import NDArray

from segmentry.segments.boxes import Box, Split, Tree, boxes_of, conditions_in
from segmentry.segments.population import Floats, Indices

Rows = NDArray[np.uint64]
"""A set of rows, as a bit for each."""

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


def _packed(flags: NDArray[np.bool_]) -> Rows:
    padding = [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % 64)]
    return np.packbits(np.pad(flags, padding), axis=-1).view(np.uint64)


def _count(rows: Rows) -> Indices:
    return np.asarray(np.bitwise_count(rows).sum(axis=-1, dtype=np.int32))


class _Fitter:
    def __init__(self, bins: Indices, labels: Indices, appeal: Floats) -> None:
        self.appeal, self.size, self.k = appeal, len(labels), int(labels.max()) + 1
        cuts = np.arange(1, appeal.shape[1] + 1, dtype=np.int16)[:, None]
        self.below = np.array([_packed(own < cuts) for own in bins.astype(np.int16)])
        """Features x cuts from 1 up: the rows below each."""
        self.members = _packed(labels == np.arange(self.k)[:, None])
        self.everyone = np.bitwise_or.reduce(self.members)

    def left_of(self, split: Split) -> Rows:
        return np.asarray(self.below[split.feature, split.cut - 1])

    def right(self, tree: Tree) -> Rows:
        """The rows that a tree would give their own label."""
        if isinstance(tree, int):
            return np.asarray(self.members[tree])
        left = self.left_of(tree)
        return (self.right(tree.left) & left) | (self.right(tree.right) & ~left)

    def tally(self, rows: Rows) -> tuple[Indices, Indices]:
        """Of these rows, how many each label has below each cut of each feature, and in all."""
        groups = self.members & rows
        return np.array([_count(self.below & group) for group in groups]), _count(groups)

    def starts(self) -> list[Tree]:
        """Trees with one leaf a label, each of whose splits parts few rows from their own label."""
        below, sizes = self.tally(self.everyone)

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
            tree, before = self._improve(tree, self.everyone), tree
            if tree == before:
                break
        boxes = boxes_of(tree)
        accuracy = int(_count(self.right(tree))) / self.size
        excess = sum(max(0, conditions_in(own) - CONDITIONS) for own in boxes.values())
        return _Candidate(tree, boxes, accuracy, excess)

    def _improve(self, tree: Tree, rows: Rows) -> Tree:
        """Moves each split to where most rows end up right, given the subtrees under it."""
        if isinstance(tree, int):
            return tree
        on_left, on_right = (
            _count(self.below & (self.right(side) & rows)) for side in (tree.left, tree.right)
        )
        gain = on_left - on_right + self.appeal * _count(rows)
        if gain.max() > gain[tree.feature, tree.cut - 1]:
            tree = Split(*_best_cut(gain), tree.left, tree.right)
        left = self.left_of(tree)
        children = self._improve(tree.left, rows & left), self._improve(tree.right, rows & ~left)
        return Split(tree.feature, tree.cut, *children)

    def grow(self, stem: _Candidate) -> list[_Candidate]:
        """The most promising trees with one more leaf."""
        full = [label for label, own in stem.boxes.items() if len(own) >= ALTERNATIVES]
        sprouts = sorted(self._sprouts(stem.tree, self.everyone, full), key=lambda pair: -pair[0])
        return [self.polish(sprout) for _, sprout in sprouts[:SPROUTS]]

    def _sprouts(self, tree: Tree, rows: Rows, full: list[int]) -> Iterator[tuple[int, Tree]]:
        """For each leaf, the tree in which a part of it goes to another label, and the gain."""
        if isinstance(tree, Split):
            left = self.left_of(tree)
            for gain, child in self._sprouts(tree.left, rows & left, full):
                yield gain, replace(tree, left=child)
            for gain, child in self._sprouts(tree.right, rows & ~left, full):
                yield gain, replace(tree, right=child)
            return
        below, sizes = self.tally(rows)
        above = sizes[:, None, None] - below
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
