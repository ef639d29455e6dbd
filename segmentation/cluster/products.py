"""Matrix products in pieces so small that BLAS does each on one thread.

Once woken, its threads spin for a tenth of a second on the cores that the kernels need. And its
sums would depend on their number.
"""

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.threads import blocks

_PIECE = 250_000  # Multiplications.
_FEWEST_ROWS = 16  # Thinner pieces would be too slow, so a product that needs them is left whole.


def product(tall: Floats, other: Floats) -> Floats:
    """`tall @ other`."""
    result = np.empty((len(tall), other.shape[1]))
    for rows in _pieces(len(tall), other.size):
        np.matmul(tall[rows], other, out=result[rows])
    return result


def scatter(offsets: Floats, weights: Floats) -> Floats:
    """The (d, d) weighted sum of each row's outer product with itself."""
    n, d = offsets.shape
    parts = ((offsets[rows].T * weights[rows]) @ offsets[rows] for rows in _pieces(n, d * d))
    return np.asarray(sum(parts))


def _pieces(rows: int, work_a_row: int) -> list[slice]:
    size = _PIECE // work_a_row
    return blocks(rows, size if size >= _FEWEST_ROWS else rows)
