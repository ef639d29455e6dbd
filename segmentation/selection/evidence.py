"""Everything that is measured about one K."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from segmentry.cluster.fit import Fit
from segmentry.cluster.threads import parallel_map, together
from segmentry.selection.gap import gaps
from segmentry.selection.indices import calinski_harabasz, davies_bouldin
from segmentry.selection.partition import partition
from segmentry.selection.samples import SharedSamples
from segmentry.selection.separation import Separation, separation, separation_sample
from segmentry.selection.silhouette import affordable_silhouettes, smooth_silhouettes
from segmentry.selection.stability import stabilities

GAP_REFERENCES, GAP_ROWS = 12, 1_000


@dataclass(frozen=True)
class Evidence:
    """One K's fit and figures. Those that need two segments are NaN at K=1."""

    k: int
    fit: Fit  # Of the prepared points.
    gap: float
    gap_se: float
    stability: float
    smallest_share: float
    separation: Separation
    finest: bool  # Each distinct row has a segment, so WCSS is 0 and no higher K exists.
    silhouette: float = np.nan
    silhouette_se: float = np.nan
    smooth_silhouette: float = np.nan
    davies_bouldin: float = np.nan
    calinski_harabasz: float = np.nan


def gather(samples: SharedSamples, fits: Mapping[int, Fit], seed: int) -> dict[int, Evidence]:
    data = samples.data
    parts = parallel_map(
        lambda fit: partition(data.points, data.weights, fit.labels), fits.values()
    )
    divided = [clusters for clusters in parts if len(clusters.sizes) > 1]
    wcss = {k: fit.wcss for k, fit in fits.items()}
    # Separation is mostly Python and the rest mostly kernels, so they share the cores well.
    apart, stable, gap, scored = together(
        lambda: parallel_map(lambda part: separation(separation_sample(samples, part)), parts),
        lambda: stabilities(data, [fit.centers for fit in fits.values()]),
        lambda: gaps(data, wcss, GAP_REFERENCES, GAP_ROWS, seed),
        lambda: (
            iter(affordable_silhouettes(samples, divided)),
            iter(smooth_silhouettes(samples, divided)),
        ),
    )
    evidence, (silhouettes, smooth) = {}, scored
    for at, (k, clusters) in enumerate(zip(fits, parts, strict=True)):
        finest, scores = k == data.distinct, {}
        if len(clusters.sizes) > 1:
            silhouette = next(silhouettes)
            scores = {
                "silhouette": silhouette.mean,
                "silhouette_se": silhouette.error,
                "smooth_silhouette": next(smooth),
                "davies_bouldin": davies_bouldin(clusters),
                "calinski_harabasz": np.nan if finest else calinski_harabasz(clusters),
            }
        evidence[k] = Evidence(
            k,
            fits[k],
            gap=gap.values[at],
            gap_se=gap.errors[at],
            stability=float(stable[at].min()),
            smallest_share=float(clusters.sizes.min() / clusters.sizes.sum()),
            separation=apart[at],
            finest=finest,
            **scores,
        )
    return evidence
