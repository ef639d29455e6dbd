"""Reduces a stratified sample's error, by giving it the means and covariance of all rows."""

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.products import product, scatter
from segmentry.cluster.rows import Rows
from segmentry.cluster.threads import parallel_map
from segmentry.cluster.tree import BoxTree, weights_of

_MOST_COLUMNS = 32  # Beyond this the covariance costs much, and any one direction matters little.
# Added to each axis's variance, as a share of the mean one, so that no thin axis is magnified.
_FLOOR = 0.02


class Calibration:
    """Each stratum, a leaf of the tree, gets its true mean and weight.

    The offsets from those means get their true covariance. Near-equal optima differ mostly by the
    variance along their cuts, so a sample then ranks them much as all rows would.
    """

    def __init__(self, rows: Rows, tree: BoxTree) -> None:
        leaves = np.flatnonzero(tree.child == 0)
        leaves = leaves[np.argsort(tree.start[leaves])]
        self._points, self._edges = rows.points, np.append(tree.start[leaves], len(rows.points))
        self._means, self._weights = tree.mean[leaves], weights_of(tree, leaves)
        self._scatter = None
        if rows.points.shape[1] <= _MOST_COLUMNS and tree.scatter[leaves].any():
            self._scatter = _scatter(rows.points, rows.weights, self._edges, self._means)

    def apply(self, drawn: Ints, weights: Floats) -> tuple[Floats, Floats]:
        """The points and weights that stand for the sample at the rising positions `drawn`."""
        edges = drawn.searchsorted(self._edges)
        counts = np.diff(edges)
        offsets, weights = self._points[drawn], weights.copy()
        for leaf in np.flatnonzero(counts):
            inside = slice(edges[leaf], edges[leaf + 1])
            share = weights[inside] / weights[inside].sum()
            offsets[inside] -= np.einsum("i,ij->j", share, offsets[inside])
            weights[inside] = share * self._weights[leaf]
        if self._scatter is not None:
            own = _scatter(offsets, weights, edges, np.zeros_like(self._means))
            turn = self._power(own, -0.5) @ self._power(self._scatter, 0.5)
            offsets = product(offsets, turn)
        offsets += np.repeat(self._means, counts, axis=0)
        missed = counts == 0
        return np.vstack([offsets, self._means[missed]]), np.append(weights, self._weights[missed])

    def _power(self, matrix: Floats, exponent: float) -> Floats:
        assert self._scatter is not None
        values, axes = np.linalg.eigh(matrix / self._scatter.diagonal().mean())
        return np.asarray((axes * (values + _FLOOR) ** exponent) @ axes.T)


def _scatter(points: Floats, weights: Floats, edges: Ints, means: Floats) -> Floats:
    """The (d, d) weighted sum of products of each point's offsets from its stratum's mean."""

    def stratum(leaf: int) -> Floats:
        inside = slice(edges[leaf], edges[leaf + 1])
        return scatter(np.subtract(points[inside], means[leaf], order="F"), weights[inside])

    return np.asarray(sum(parallel_map(stratum, np.flatnonzero(np.diff(edges)).tolist())))
