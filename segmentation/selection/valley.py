"""Whether the rows thin out between two segments' means."""

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.compiling import kernel

# Rows are counted within this share of the line's length from each mean and from the midpoint.
_REACH = 0.2


def valley_score(line: Floats, left: Floats, right: Floats, weights: Floats) -> float:
    """By how many standard errors the rows halfway between two means are fewer than at either.

    `left` and `right` are members' offsets from their own means, and `weights` are the two sides'.
    """
    if min(len(left), len(right)) < 2 or line @ line == 0:
        return 0.0
    across = np.concatenate([left, right])
    along, squares = np.empty((2, len(across)))
    _project(across, len(left), line, along, squares)
    # Counting in a narrow tube keeps a short shared border from passing for a valley.
    squares.partition(middle := len(squares) // 2)
    counts = np.zeros((3, 2))
    _count_in_tube(across, len(left), along, squares[middle], np.empty(len(line)), counts)
    (first, valley, last), variances = counts @ weights, counts @ weights**2
    # The tube helps less in more columns, where even flat noise dips by up to a quarter.
    flat = 0.7 + 0.3 * min(1, 2 / len(line))
    return min(
        float((flat * peak - valley) / (flat**2 * variance + variances[1] + 1) ** 0.5)
        for peak, variance in ((first, variances[0]), (last, variances[2]))
    )


@kernel
def _project(rows: Floats, left: int, line: Floats, along: Floats, squares: Floats) -> None:
    """Splits offsets (n, d), of which the first `left` are from the line's start.

    `along` (n,) becomes each row's place, from 0 at one mean to 1 at the other. The rows keep only
    their part across the line, and `squares` (n,) becomes its squared length.
    """
    n, d = rows.shape
    length = 0.0
    for j in range(d):
        length += line[j] * line[j]
    for i in range(n):
        place = norm = 0.0
        for j in range(d):
            place += rows[i, j] * line[j]
            norm += rows[i, j] * rows[i, j]
        place /= length
        for j in range(d):
            rows[i, j] -= place * line[j]
        squares[i] = max(norm - place * place * length, 1e-12 * length)
        # Each row is placed as if it had not helped to set its own mean.
        pull = 1 / (left - 1) if i < left else -1 / (n - left - 1)
        along[i] = place + (i >= left) + pull * norm / length


@kernel
def _count_in_tube(
    across: Floats, left: int, along: Floats, square: float, axis: Floats, counts: Floats
) -> None:
    """Adds to counts (3, 2) each side's rows near the places 0, 0.5 and 1.

    Those count that are within the root of `square` of their own `axis` (d,), which is scratch.
    """
    n, d = across.shape
    for place in range(3):
        near = 0
        for j in range(d):
            axis[j] = 0.0
        for i in range(n):
            if abs(along[i] - place / 2) < _REACH:
                near += 1
                for j in range(d):
                    axis[j] += across[i, j]
        for j in range(d):
            axis[j] /= near
        for i in range(n):
            if abs(along[i] - place / 2) < _REACH:
                aside = 0.0
                for j in range(d):
                    aside += (across[i, j] - axis[j]) * (across[i, j] - axis[j])
                counts[place, 0 if i < left else 1] += aside <= square
