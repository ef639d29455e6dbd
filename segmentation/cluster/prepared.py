"""A matrix indexed once, for the many fits that a run makes on it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.calibration import Calibration
from segmentry.cluster.checks import as_floats, as_weights
from segmentry.cluster.order import FEW_COLUMNS, order_rows
from segmentry.cluster.rows import Rows, weighted_rows
from segmentry.cluster.sampling import draw, importance
from segmentry.cluster.tree import BoxTree, build_tree, cut
from segmentry.errors import InputError


class Coreset(NamedTuple):
    """Weighted points whose WCSS, plus `scatter`, estimates the WCSS of all rows."""

    points: Floats
    weights: Floats
    scatter: float


@dataclass(frozen=True, eq=False)
class Prepared:
    """The distinct rows of X in canonical order. Nothing but `inverse` depends on X's own order."""

    rows: Rows
    inverse: Ints  # X is points[inverse].
    distinct: int  # The points that have weight.
    tree: BoxTree
    _summaries: dict[int, Coreset] = field(default_factory=dict, repr=False)

    @property
    def points(self) -> Floats:
        return self.rows.points

    @property
    def weights(self) -> Floats:
        return self.rows.weights

    @property
    def has_cells(self) -> bool:
        """Whether the tree's boxes are small enough to stand for their rows."""
        return bool(self.points.shape[1] <= FEW_COLUMNS)

    @property
    def mean_variance(self) -> float:
        """Of the columns."""
        return float(self.tree.scatter[0] / (self.weights.sum() * self.points.shape[1]))

    def summary(self, size: int) -> Coreset:
        """About `size` points: cells of the box tree, or with many columns a sample."""
        if len(self.points) <= size:
            return Coreset(self.points, self.weights, 0.0)
        if size not in self._summaries:
            if self.has_cells:
                self._summaries[size] = Coreset(*cut(self.rows, self.tree, size))
            else:
                self._summaries[size] = Coreset(*self._calibration.apply(*self.sample(size)), 0.0)
        return self._summaries[size]

    def sample(self, size: int) -> tuple[Ints, Floats]:
        """The positions and weights of about `size` points, spread evenly over their order."""
        if self.distinct <= size:
            drawn = np.flatnonzero(self.weights)
            return drawn, self.weights[drawn]
        return draw(self.weights, self._importance, size)

    @cached_property
    def _calibration(self) -> Calibration:
        return Calibration(self.rows, self.tree)

    @cached_property
    def _importance(self) -> Floats:
        return importance(self.points, self.weights, self.tree.mean[0])


def prepare(X: Any, sample_weight: Any = None) -> Prepared:
    """Checks and indexes X. What is prepared already passes through."""
    if isinstance(X, Prepared):
        if sample_weight is not None:
            raise InputError("X is prepared already. Pass sample_weight to prepare() instead.")
        return X
    X = as_floats(X)
    ordered = order_rows(X, None if sample_weight is None else as_weights(sample_weight, len(X)))
    rows = weighted_rows(ordered.points, ordered.weights)
    tree = build_tree(rows, ordered.keys, by_key=X.shape[1] > FEW_COLUMNS)
    return Prepared(rows, ordered.inverse, int(np.count_nonzero(rows.weights > 0)), tree)
