"""A matrix indexed once, for the many fits that a run makes on it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import as_floats, as_weights
from segmentry.cluster.nearest import nearest_two
from segmentry.cluster.order import FEW_COLUMNS, order_rows
from segmentry.cluster.rows import Rows, weighted_rows
from segmentry.cluster.tree import Tree, build_tree, cut
from segmentry.errors import InputError


class Summary(NamedTuple):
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
    tree: Tree | None  # Only with few columns.
    _summaries: dict[int, Summary] = field(default_factory=dict, repr=False)

    @property
    def points(self) -> Floats:
        return self.rows.points

    @property
    def weights(self) -> Floats:
        return self.rows.weights

    def summary(self, size: int) -> Summary:
        """About `size` points: cells of the box tree, or a weighted sample with many columns."""
        if len(self.points) <= size:
            return Summary(self.points, self.weights, 0.0)
        if size not in self._summaries:
            if self.tree:
                self._summaries[size] = Summary(*cut(self.rows, self.tree, size))
            else:
                drawn, weights = self.sample(size)
                self._summaries[size] = Summary(self.points[drawn], weights, 0.0)
        return self._summaries[size]

    def sample(self, size: int) -> tuple[Ints, Floats]:
        """The positions and weights of about `size` of the points, spread evenly over their order.

        Far points are drawn more often and weigh less, so that a small distant group is not
        missed (Bachem, Lucic and Krause 2018, doi:10.1145/3219819.3219973).
        """
        if self.distinct <= size:
            chance = np.ones(len(self.points)) * (self.weights > 0)
        else:
            chance = np.minimum(self._importance * size, 1)
        drawn = np.flatnonzero(np.diff(np.floor(chance.cumsum() + 0.5), prepend=0))
        return drawn, self.weights[drawn] / chance[drawn]

    @cached_property
    def _importance(self) -> Floats:
        share = self.weights / self.weights.sum()
        mean = np.einsum("i,ij->j", share, self.points)
        far = share * nearest_two(self.points, mean[None])[1]
        return np.asarray((share + far / (far.sum() or 1)) / 2)


def prepare(X: Any, sample_weight: Any = None) -> Prepared:
    """Checks and indexes X. What is prepared already passes through."""
    if isinstance(X, Prepared):
        if sample_weight is not None:
            raise InputError("X is prepared already. Pass sample_weight to prepare() instead.")
        return X
    X = as_floats(X)
    ordered = order_rows(X, None if sample_weight is None else as_weights(sample_weight, len(X)))
    rows = weighted_rows(ordered.points, ordered.weights)
    tree = build_tree(rows, ordered.keys) if X.shape[1] <= FEW_COLUMNS else None
    return Prepared(rows, ordered.inverse, int(np.count_nonzero(rows.weights > 0)), tree)
