"""Everything that is measured about one K, and each textbook method's own pick."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.fit import Fit
from segmentry.cluster.nearest import nearest
from segmentry.cluster.prepared import Prepared
from segmentry.cluster.threads import parallel_map
from segmentry.selection.elbow import bends, elbow
from segmentry.selection.gap import first_gap, gaps
from segmentry.selection.indices import calinski_harabasz, davies_bouldin
from segmentry.selection.partition import partition, plain_sample
from segmentry.selection.separation import Separation, separation, smooth_sample
from segmentry.selection.silhouette import affordable_sample, sample_rows, silhouettes
from segmentry.selection.stability import Bootstrap
from segmentry.selection.stripes import without_stripes

if TYPE_CHECKING:
    import pandas as pd

GAP_REFERENCES, GAP_ROWS = 12, 1_000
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


@dataclass(frozen=True)
class Evidence:
    """One K's fit and figures. Those that need two segments are NaN at K=1."""

    k: int
    fit: Fit
    gap: float
    gap_se: float
    stability: float
    smallest_share: float
    separation: Separation
    finest: bool  # Each distinct row has a segment, so WCSS is 0 and no higher K exists.
    silhouette: float = np.nan
    silhouette_se: float = np.nan
    smooth_silhouette: float = np.nan  # Without the stripes, which reward cuts between them.
    davies_bouldin: float = np.nan
    calinski_harabasz: float = np.nan


def gather(data: Prepared, fits: Mapping[int, Fit], seed: int) -> dict[int, Evidence]:
    wcss = {k: fit.wcss for k, fit in fits.items()}
    # As plain dicts, because a pandas index is not safe to read from several threads.
    gap = gaps(data, wcss, GAP_REFERENCES, GAP_ROWS, seed).set_index("k").to_dict()
    bootstrap = Bootstrap(data)

    # One sample serves every K, so that chance favours none of them.
    probe = plain_sample(data, sample_rows(data.points.shape[1]))
    smooth = without_stripes(probe).rows

    def smooth_silhouette(centers: Floats) -> float:
        clusters = partition(smooth, np.ones(len(smooth)), nearest(probe.rows, centers))
        return silhouettes(clusters.sample(len(smooth))).mean if len(clusters.sizes) > 1 else 0

    def measure(k: int) -> Evidence:
        centers = fits[k].centers
        clusters = partition(data.points, data.weights, nearest(data.points, centers))
        finest = k == data.distinct
        scores = {}
        if len(clusters.sizes) > 1:
            silhouette = silhouettes(affordable_sample(clusters))
            scores = {
                "silhouette": silhouette.mean,
                "silhouette_se": silhouette.error,
                "smooth_silhouette": smooth_silhouette(centers),
                "davies_bouldin": davies_bouldin(clusters),
                "calinski_harabasz": np.nan if finest else calinski_harabasz(clusters),
            }
        return Evidence(
            k,
            fits[k],
            gap=gap["gap"][k],
            gap_se=gap["gap_se"][k],
            stability=float(bootstrap.stability(centers).min()),
            smallest_share=float(clusters.sizes.min() / clusters.sizes.sum()),
            separation=separation(smooth_sample(clusters)),
            finest=finest,
            **scores,
        )

    return {found.k: found for found in parallel_map(measure, list(fits))}


def tabulate(evidence: Iterable[Evidence]) -> "pd.DataFrame":
    """One row a K, in rising order."""
    import pandas as pd

    rows = sorted(evidence, key=lambda found: found.k)
    ks, wcss = np.array([row.k for row in rows]), np.array([row.fit.wcss for row in rows])
    figures = {name: [getattr(row, name) for row in rows] for name in FIGURES}
    return pd.DataFrame({"k": ks, "wcss": wcss, "elbow": bends(ks, wcss), **figures})


def method_picks(table: "pd.DataFrame") -> dict[str, int | None]:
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
