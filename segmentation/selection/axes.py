"""The data's principal axes."""

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.nearest import row_blocks
from segmentry.cluster.products import product, scatter
from segmentry.cluster.rows import bounds
from segmentry.cluster.threads import parallel_map


def principal_axes(points: Floats, weights: Floats, mean: Floats) -> Floats:
    """(d, d), one a column, by rising variance."""

    def part(rows: slice) -> Floats:
        # Column by column in memory, as NumPy is slow along an axis of a few columns.
        return scatter(np.subtract(points[rows], mean, order="F"), weights[rows])

    return np.asarray(np.linalg.eigh(sum(parallel_map(part, row_blocks(points)))).eigenvectors)


def box_sides(points: Floats, weights: Floats, mean: Floats) -> Floats:
    """The sides of the box around the points along those axes."""
    axes = principal_axes(points, weights, mean)

    def ends(rows: slice) -> Floats:
        return bounds(product(np.subtract(points[rows], mean, order="F"), axes), np.inf)

    return np.asarray(np.ptp(np.concatenate(parallel_map(ends, row_blocks(points))), axis=0))
