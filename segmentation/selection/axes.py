"""The data's principal axes."""

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.nearest import row_blocks


def principal_axes(points: Floats, weights: Floats, mean: Floats) -> Floats:
    """(d, d), one a column, by rising variance."""

    def scatter(rows: slice) -> Floats:
        columns = _centred_columns(points[rows], mean)
        return np.asarray((columns * weights[rows]) @ columns.T)

    return np.asarray(np.linalg.eigh(sum(map(scatter, row_blocks(points)))).eigenvectors)


def box_sides(points: Floats, weights: Floats, mean: Floats) -> Floats:
    """The sides of the box around the points along those axes."""
    axes = principal_axes(points, weights, mean)
    turned = (axes.T @ _centred_columns(points[rows], mean) for rows in row_blocks(points))
    ends = [end for part in turned for end in (part.min(axis=1), part.max(axis=1))]
    return np.asarray(np.ptp(ends, axis=0))


def _centred_columns(points: Floats, mean: Floats) -> Floats:
    """(d, n), as NumPy is slow along an axis of a few columns."""
    return np.subtract(points.T, mean[:, None], order="C")
