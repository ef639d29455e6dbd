"""The evidence as a table, and the K that each textbook method would pick from it."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from segmentry.cluster.arrays import Floats, Ints
from segmentry.selection.evidence import Evidence

LEAST_BEND = 0.05
FIGURES = (
    "silhouette",
    "silhouette_se",
    "gap",
    "gap_se",
    "davies_bouldin",
    "calinski_harabasz",
    "stability",
    "smallest_share",
)


def tabulate(evidence: Iterable[Evidence]) -> pd.DataFrame:
    """One row a K, in rising order."""
    rows = sorted(evidence, key=lambda found: found.k)
    ks, wcss = np.array([row.k for row in rows]), np.array([row.fit.wcss for row in rows])
    figures = {name: [getattr(row, name) for row in rows] for name in FIGURES}
    return pd.DataFrame({"k": ks, "wcss": wcss, "elbow": _bends(ks, wcss), **figures})


def method_picks(table: pd.DataFrame) -> dict[str, int | None]:
    """The K that each method would choose alone, or None where it has no answer."""
    by_k = table.set_index("k")

    def highest(values: "pd.Series[float]") -> int | None:
        return int(values.index[int(values.argmax())]) if values.notna().any() else None

    return {
        "elbow": elbow(table.k.to_numpy(), table.wcss.to_numpy()),
        "silhouette": highest(by_k.silhouette),
        "gap": first_gap(table),
        "largest_gap": highest(by_k.gap),
        "davies_bouldin": highest(-by_k.davies_bouldin),
        "calinski_harabasz": highest(by_k.calinski_harabasz),
        # One segment is always stable. Of equally stable Ks, the largest says most.
        "stability": highest(by_k.stability[by_k.index > 1].iloc[::-1]),
    }


def first_gap(table: pd.DataFrame) -> int | None:
    """Tibshirani's rule: the first K whose gap is within a standard error of the next K's."""
    enough = table.k[table.gap >= (table.gap - table.gap_se).shift(-1)]
    return int(enough.iloc[0]) if len(enough) else None


def elbow(ks: Ints, wcss: Floats) -> int | None:
    """The K at the sharpest bend, or None if the curve has no elbow."""
    bend = _bends(ks, wcss)
    return int(ks[bend.argmax()]) if bend.max() >= LEAST_BEND else None


def _bends(ks: Ints, wcss: Floats) -> Floats:
    """How far each point lies below the straight line between the curve's ends.

    This is the distance that Kneedle uses (Satopaa et al. 2011), but as a share of the first WCSS
    and not of the curve's own range, which would magnify a curve that is all but flat.
    """
    if wcss[0] == 0:
        return np.zeros(len(ks))
    line = np.interp(ks, ks[[0, -1]], wcss[[0, -1]])
    return np.asarray((line - wcss) / wcss[0])
