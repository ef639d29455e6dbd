"""Everything that is measured about one K."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from segmentry.cluster.fit import Fit
from segmentry.cluster.threads import parallel_map, together
from segmentry.selection.gap import gaps
from segmentry.selection.indices import calinski_harabasz, davies_bouldin
from segmentry.selection.partition import Partition, partition
from segmentry.selection.samples import SharedSamples
from segmentry.selection.separation import Separation, separation, separation_sample
from segmentry.selection.silhouette import affordable_silhouettes
from segmentry.selection.stability import Bootstrap, Stability
from segmentry.selection.thresholds import USEFUL

GAP_REFERENCES, GAP_ROWS = 12, 1_000


@dataclass(frozen=True, eq=False)
class Evidence:
    """One K's fit and figures. Those that need two segments are NaN at K=1."""

    k: int
    fit: Fit  # Of the prepared points.
    clusters: Partition
    gap: float
    gap_se: float
    silhouette: float
    silhouette_se: float
    separation: Separation
    finest: bool  # Each distinct row has a segment, so WCSS is 0 and no higher K exists.
    stability: Stability  # Resampled only when asked, as that costs more than all the rest.

    @property
    def smallest_share(self) -> float:
        return float(self.clusters.sizes.min() / self.clusters.sizes.sum())

    @property
    def davies_bouldin(self) -> float:
        return davies_bouldin(self.clusters) if len(self.clusters.sizes) > 1 else np.nan

    @property
    def calinski_harabasz(self) -> float:
        is_defined = len(self.clusters.sizes) > 1 and not self.finest
        return calinski_harabasz(self.clusters) if is_defined else np.nan


def gather(
    samples: SharedSamples, bootstrap: Bootstrap, fits: Mapping[int, Fit], given_k: int | None
) -> dict[int, Evidence]:
    data = samples.data

    def clusters_of(fit: Fit) -> Partition:
        means = fit.centers if fit.stop_reason == "no_change" else None
        return partition(data.points, data.weights, fit.labels, means)

    parts = parallel_map(clusters_of, fits.values())
    divided = [clusters for clusters in parts if len(clusters.sizes) > 1]
    wcss = {k: fit.wcss for k, fit in fits.items()}
    # Separation is mostly Python and the rest mostly kernels, so they share the cores well.
    apart, gap, silhouettes = together(
        lambda: [separation(separation_sample(samples, part)) for part in parts],
        lambda: gaps(data, wcss, GAP_REFERENCES, GAP_ROWS, seed=0),
        lambda: affordable_silhouettes(samples, divided),
    )
    evidence, scores = {}, iter(silhouettes)
    for at, (k, clusters) in enumerate(zip(fits, parts, strict=True)):
        score = next(scores) if len(clusters.sizes) > 1 else None
        evidence[k] = Evidence(
            k,
            fits[k],
            clusters,
            gap=gap.values[at],
            gap_se=gap.errors[at],
            silhouette=score.mean if score else np.nan,
            silhouette_se=score.error if score else np.nan,
            separation=apart[at],
            finest=k == data.distinct,
            stability=bootstrap.measure(fits[k].centers, is_wanted=k <= USEFUL[-1] or k == given_k),
        )
    return evidence
