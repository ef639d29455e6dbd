"""The Davies-Bouldin and Calinski-Harabasz indices, with scikit-learn's conventions."""

import numpy as np
from numpy.typing import ArrayLike

from segmentry.selection.partition import Partition, labelled


def davies_bouldin_score(X: ArrayLike, labels: ArrayLike) -> float:
    """How much each cluster resembles the one most like it, on average. Lower is better."""
    return davies_bouldin(labelled(X, labels))


def calinski_harabasz_score(X: ArrayLike, labels: ArrayLike) -> float:
    """Variance between clusters over variance within them. Higher is better."""
    return calinski_harabasz(labelled(X, labels))


def davies_bouldin(clusters: Partition) -> float:
    """Davies and Bouldin 1979, doi:10.1109/TPAMI.1979.4766909."""
    worst = []
    for mean, radius in zip(clusters.means, clusters.radii, strict=True):
        apart = np.linalg.norm(clusters.means - mean, axis=1)
        worst.append(np.max((clusters.radii + radius) / np.where(apart > 0, apart, np.inf)))
    return float(np.mean(worst))


def calinski_harabasz(clusters: Partition) -> float:
    """Calinski and Harabasz 1974, doi:10.1080/03610927408827101."""
    if clusters.wcss == 0:
        return 1.0
    n, k = clusters.sizes.sum(), len(clusters.sizes)
    offsets = clusters.means - np.average(clusters.means, axis=0, weights=clusters.sizes)
    between = (clusters.sizes[:, None] * offsets**2).sum()
    return float(between * (n - k) / (clusters.wcss * (k - 1)))
