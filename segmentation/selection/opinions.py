"""What other clustering methods make of a sample. They never become the model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Ints
from segmentry.cluster.checks import as_matrix, as_seed
from segmentry.cluster.quick import quick_centers
from segmentry.errors import InputError

LEAST_ROWS, MOST_ROWS = 10, 5_000


@dataclass(frozen=True)
class Opinion:
    method: str
    labels: Ints  # One a row of the sample. -1 is noise.
    clusters: int
    agreement: float  # Adjusted Rand index with the segments.


def second_opinions(
    X_sample: ArrayLike,
    labels_sample: ArrayLike,
    k: int,
    *,
    every: bool = False,
    random_state: int | None = 0,
) -> list[Opinion]:
    """A Gaussian mixture's, Ward's and HDBSCAN's opinions, and with `every` the spectral one.

    HDBSCAN finds its own number of clusters; the others are given k. There is no opinion on a
    single segment or a handful of rows.
    """
    X, seed = as_matrix(X_sample), as_seed(random_state) % 2**32
    n = len(X)
    if n > MOST_ROWS:
        raise InputError(f"Second opinions take a sample of at most {MOST_ROWS:,} rows, not {n:,}.")
    if n < LEAST_ROWS or not 1 < k < len(np.unique(X, axis=0)):
        return []
    from segmentry.selection.other_methods import label  # Only this needs scikit-learn.

    # The methods depend on the order of the rows, and the mixture on their scale.
    order = np.lexsort(X.T)
    rows = X[order] - X[order].mean(axis=0)
    rows /= rows.std()
    means = quick_centers(rows, k, seed)
    found = label(rows, np.asarray(labels_sample)[order], means, every, seed)
    return [
        Opinion(method, labels[order.argsort()], len(np.unique(labels[labels >= 0])), agreement)
        for method, (labels, agreement) in found.items()
    ]
