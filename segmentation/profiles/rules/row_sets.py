"""A labelled sample as sets of rows, so that counting under every threshold at once is cheap."""

import numpy as np
from numpy.typing import NDArray

from segmentry.profiles.population import Indices
from segmentry.profiles.rules.boxes import Box, Split, Tree

Rows = NDArray[np.uint64]
"""A set of rows, as a bit for each."""


def count(rows: Rows) -> int:
    return int.from_bytes(rows.tobytes()).bit_count()


class RowSets:
    """`bins` is features x rows. `labels` is sorted, and has every value from 0 to its highest."""

    def __init__(self, bins: Indices, labels: Indices, cuts: int) -> None:
        self.size, self.k, self._cuts = len(labels), int(labels[-1]) + 1, cuts
        steps = np.arange(1, cuts + 1, dtype=np.int16)[:, None]
        self._below = np.array([_packed(own < steps) for own in bins.astype(np.int16)])
        """Features x cuts from 1 up: the rows below each."""
        self._by_word = np.ascontiguousarray(self._below.transpose(2, 0, 1))
        self._members = _packed(labels == np.arange(self.k)[:, None])
        self._counted: dict[bytes, Indices] = {}
        """The trees that are tried share most of their nodes, and so most of their counts."""
        self.everyone: Rows = np.bitwise_or.reduce(self._members)

    def left_of(self, split: Split) -> Rows:
        return self._under(split.feature, split.cut)

    def right(self, tree: Tree) -> Rows:
        """The rows that a tree would give their own label."""
        if isinstance(tree, int):
            return np.asarray(self._members[tree])
        left = self.left_of(tree)
        return (self.right(tree.left) & left) | (self.right(tree.right) & ~left)

    def inside(self, label: int, boxes: list[Box]) -> int:
        """How many of a label's rows lie in these boxes."""
        found = np.zeros_like(self.everyone)
        for box in boxes:
            rows = self._members[label]
            for feature, (first, after) in box.items():
                if first:
                    rows = rows & ~self._under(feature, first)
                if after <= self._cuts:
                    rows = rows & self._under(feature, after)
            found |= rows
        return count(found)

    def below(self, rows: Rows) -> Indices:
        """Features x cuts: how many of these rows are below each.

        Rows are in order of label, so a set of few labels has few words that are not zero.
        """
        key = rows.tobytes()
        if key not in self._counted:
            [words] = rows.nonzero()
            bits = np.bitwise_count(self._by_word[words] & rows[words, None, None])
            self._counted[key] = bits.sum(axis=0, dtype=np.int32)
        return self._counted[key]

    def tally(self, rows: Rows) -> tuple[Indices, Indices, Indices]:
        """The labels among these rows, with how many each has below each cut, and in all."""
        groups = self._members & rows
        labels = np.flatnonzero(groups.any(axis=1))
        below = np.array([self.below(group) for group in groups[labels]])
        return labels, below, np.array([count(group) for group in groups[labels]], np.int32)

    def _under(self, feature: int, cut: int) -> Rows:
        return np.asarray(self._below[feature, cut - 1])


def _packed(flags: NDArray[np.bool_]) -> Rows:
    padding = [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % 64)]
    return np.packbits(np.pad(flags, padding), axis=-1).view(np.uint64)
