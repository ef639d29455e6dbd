"""scikit-learn's side of the second opinions."""

import warnings

from sklearn.cluster import HDBSCAN, AgglomerativeClustering, SpectralClustering
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsTransformer
from sklearn.pipeline import make_pipeline

from segmentry.cluster.arrays import Floats, Ints

FULL_COVARIANCE_COLUMNS = 10


def label(
    rows: Floats, segments: Ints, means: Floats, every: bool, seed: int
) -> dict[str, tuple[Ints, float]]:
    """Each method's labels, and their agreement with `segments`. The mixture starts at `means`."""
    (n, d), k = rows.shape, len(means)
    # The mixture's own start and the default neighbour search use OpenMP, which hangs after a fork.
    methods = {
        "Gaussian mixture": GaussianMixture(
            k,
            covariance_type="full" if d <= FULL_COVARIANCE_COLUMNS else "diag",
            # Without a floor on the variance, a component collapses onto one-time buyers.
            reg_covar=0.01 / k,
            init_params="random_from_data",
            means_init=means,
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
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "Graph is not fully connected")
        found = {name: method.fit_predict(rows) for name, method in methods.items()}
    return {name: (labels, adjusted_rand_score(segments, labels)) for name, labels in found.items()}
