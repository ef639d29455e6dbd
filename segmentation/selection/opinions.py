"""What other clustering methods make of a sample. They never become the model."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import HDBSCAN, AgglomerativeClustering, SpectralClustering
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsTransformer
from sklearn.pipeline import make_pipeline

from segmentry.cluster.arrays import Ints
from segmentry.cluster.checks import as_matrix, as_seed
from segmentry.cluster.quick import quick_fit
from segmentry.errors import InputError

LEAST_ROWS, MOST_ROWS = 10, 5_000
FULL_COVARIANCE_COLUMNS = 10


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
    n, d = X.shape
    if n > MOST_ROWS:
        raise InputError(f"Second opinions take a sample of at most {MOST_ROWS:,} rows, not {n:,}.")
    if n < LEAST_ROWS or not 1 < k < len(np.unique(X, axis=0)):
        return []
    # The methods depend on the order of the rows, and the mixture on their scale.
    order = np.lexsort(X.T)
    rows = X[order] - X[order].mean(axis=0)
    rows /= rows.std()
    # The mixture's own start and the default neighbour search use OpenMP, which hangs after a fork.
    methods = {
        "Gaussian mixture": GaussianMixture(
            k,
            covariance_type="full" if d <= FULL_COVARIANCE_COLUMNS else "diag",
            # Without a floor on the variance, a component collapses onto one-time buyers.
            reg_covar=0.01 / k,
            init_params="random_from_data",
            means_init=quick_fit(rows, k, seed).centers,
            random_state=seed,
        ),
        "Ward": AgglomerativeClustering(k),
        "HDBSCAN": HDBSCAN(
            min_cluster_size=max(5, n // (5 * k)), min_samples=5, algorithm="brute", copy=True
        ),
    }
    if every:
        neighbours = min(10, n // 2)
        methods["Spectral"] = make_pipeline(
            KNeighborsTransformer(n_neighbors=neighbours, algorithm="ball_tree"),
            SpectralClustering(
                k,
                affinity="precomputed_nearest_neighbors",
                n_neighbors=neighbours,
                assign_labels="cluster_qr",
                random_state=seed,
            ),
        )
    opinions = []
    for name, method in methods.items():
        labels = np.empty(n, np.int64)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "Graph is not fully connected")
            labels[order] = method.fit_predict(rows)
        clusters = len(np.unique(labels[labels >= 0]))
        opinions.append(Opinion(name, labels, clusters, adjusted_rand_score(labels_sample, labels)))
    return opinions
