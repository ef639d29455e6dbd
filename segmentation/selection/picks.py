"""The K that each textbook method would pick alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from segmentry.cluster.arrays import Floats, Ints

LEAST_BEND = 0.05  # A WCSS curve that bends less than this has no elbow.

Columns = dict[str, NDArray[Any]]


def method_picks(table: Columns) -> dict[str, int | None]:
    """The K that each method would choose alone, or None where it has no answer."""
    ks = table["k"]
    return {
        "elbow": elbow(ks, table["wcss"]),
        "silhouette": _highest(ks, table["silhouette"]),
        "gap": first_gap(ks, table["gap"], table["gap_se"]),
        "largest_gap": _highest(ks, table["gap"]),
        "davies_bouldin": _highest(ks, -table["davies_bouldin"]),
        "calinski_harabasz": _highest(ks, table["calinski_harabasz"]),
        # One segment is always stable. Of equally stable Ks, the largest says most.
        "stability": _highest(ks[ks > 1][::-1], table["stability"][ks > 1][::-1]),
    }


def _highest(ks: Ints, values: Floats) -> int | None:
    return None if np.isnan(values).all() else int(ks[np.nanargmax(values)])


def first_gap(ks: Ints, gap: Floats, gap_se: Floats) -> int | None:
    """Tibshirani's rule: the first K whose gap is within a standard error of the next K's."""
    enough = ks[:-1][gap[:-1] >= (gap - gap_se)[1:]]
    return int(enough[0]) if len(enough) else None


def elbow(ks: Ints, wcss: Floats) -> int | None:
    """The K at the sharpest bend, or None if the curve has no elbow."""
    bend = bends(ks, wcss)
    return int(ks[bend.argmax()]) if bend.max() >= LEAST_BEND else None


def bends(ks: Ints, wcss: Floats) -> Floats:
    """How far each point lies below the straight line between the curve's ends.

    This is the distance that Kneedle uses (Satopaa et al. 2011), but as a share of the first WCSS
    and not of the curve's own range, which would magnify a curve that is all but flat.
    """
    if wcss[0] == 0:
        return np.zeros(len(ks))
    line = np.interp(ks, ks[[0, -1]], wcss[[0, -1]])
    return np.asarray((line - wcss) / wcss[0])
