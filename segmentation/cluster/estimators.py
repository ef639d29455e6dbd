"""The estimators, in the shape of scikit-learn's."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self, get_args

import numpy as np

from segmentry.cluster import minibatch, soft
from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import as_amount, as_count, as_matrix, as_weights
from segmentry.cluster.estimator_base import CenterEstimator
from segmentry.cluster.fit import Fit, Stopping
from segmentry.cluster.medoids import Metric, distances_to, find_medoids, in_space, nearest_medoids
from segmentry.cluster.prepared import Prepared
from segmentry.cluster.search import MAX_ITER, run_from
from segmentry.cluster.shares import Membership
from segmentry.cluster.successive_halving import SearchPlan, search
from segmentry.errors import InputError

_K = 4  # The most that scikit-learn's checks allow, as they fit four distinct points.


@dataclass(eq=False, repr=False)
class KMeans(CenterEstimator):
    """k-means: the best of `n_init` restarts, improved by swap moves unless `swaps` is false.

    `init` is "k-means++", "random" (Forgy), or an array of centres, which runs plain Lloyd once
    from them. A run ends when no row changes cluster, or sooner: when the centres' squared shift
    is below `tol` times the columns' mean variance, when WCSS falls by less than the share
    `wcss_tol`, after `max_iter` iterations, or `time_limit` seconds into the fit.

    `restart_wcss_` holds where each restart ended. With `record`, `history_` holds the centres
    and WCSS at each iteration of the last run.
    """

    n_clusters: int = _K
    init: Any = "k-means++"
    n_init: int = 10
    max_iter: int = 300
    tol: float = 0.0
    random_state: Any = 0
    _: KW_ONLY
    wcss_tol: float = 0.0
    time_limit: float | None = None
    swaps: bool = True
    record: bool = False

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        stopping = Stopping.checked(self.max_iter, self.time_limit, self.tol, self.wcss_tol)
        X = self._read(X, fitting=True)
        if not isinstance(self.init, str):
            start = as_matrix(self.init, "init")
            if len(start) != self.n_clusters:
                raise InputError(
                    f"init has {len(start)} centres, but n_clusters is {self.n_clusters}."
                )
            fit = run_from(X, sample_weight, start, stopping, self.record)
        elif self.init in ("k-means++", "random"):
            plan = self._plan(stopping, init=self.init, swaps=self.swaps, record=self.record)
            data = self._prepare(X, sample_weight)
            fit = search(data, self.n_clusters, plan).for_rows(data.inverse)
        else:
            raise InputError(f'init must be "k-means++", "random" or an array, not {self.init!r}.')
        self.restart_wcss_, self.history_ = fit.restart_wcss, fit.history
        return self._keep(fit)


@dataclass(eq=False, repr=False)
class MiniBatchKMeans(CenterEstimator):
    """k-means from small batches of rows. `partial_fit` takes data that arrives in pieces.

    `fit` ends when a batch moves the centres by less than `tol` times a row's squared distance to
    its centre, both on average, or after `max_iter` batches.
    """

    n_clusters: int = _K
    _: KW_ONLY
    batch_size: int = minibatch.BATCH_SIZE
    n_init: int = 3
    max_iter: int = MAX_ITER
    tol: float = minibatch.TOL
    random_state: Any = 0
    time_limit: float | None = None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        plan = self._plan(Stopping.checked(self.max_iter, self.time_limit, self.tol))
        batch_size = as_count(self.batch_size, "batch_size")
        X, k = self._read(X, fitting=True), as_count(self.n_clusters, "n_clusters")
        fit = minibatch.fit_rows(X, sample_weight, k, plan, batch_size)
        weights = None if sample_weight is None else as_weights(sample_weight, len(X))
        self._absorbed = np.bincount(fit.labels, weights, k).astype(float)
        return self._keep(fit)

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Takes in one more batch, which `labels_` and `inertia_` then describe."""
        if not hasattr(self, "cluster_centers_"):
            return self.fit(X, sample_weight=sample_weight)
        X = as_matrix(self._read(X))
        weights = as_weights(sample_weight, len(X))
        centers, self._absorbed = self.cluster_centers_.copy(), self._absorbed.copy()
        minibatch.absorb(X, weights, centers, self._absorbed)
        return self._keep(Fit.of_centers(X, weights, centers, self.n_iter_ + 1, self.stop_reason_))


class _SharingEstimator(CenterEstimator):
    max_iter: int
    tol: float
    time_limit: float | None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        plan = self._plan(Stopping.checked(self.max_iter, self.time_limit, self.tol))
        data = self._prepare(self._read(X, fitting=True), sample_weight)
        fit, self._rule = self._share(data, plan)
        return self._keep(fit.for_rows(data.inverse))

    def predict_proba(self, X: Any) -> Floats:
        """Each row's share in each cluster."""
        return soft.memberships(self._read(X), self.cluster_centers_, self._rule)

    def _share(self, data: Prepared, plan: SearchPlan) -> tuple[Fit, Membership]:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class SoftKMeans(_SharingEstimator):
    """Shares each row out by the softmax of `-beta` times its squared distances.

    A large `beta` gives k-means, and a small one draws the centres together. None takes it from
    the spread within the k-means clusters; `beta_` is the value used.
    """

    n_clusters: int = _K
    beta: float | None = None
    _: KW_ONLY
    n_init: int = 10
    max_iter: int = MAX_ITER
    tol: float = soft.TOL
    random_state: Any = 0
    time_limit: float | None = None

    def _share(self, data: Prepared, plan: SearchPlan) -> tuple[Fit, Membership]:
        beta = None if self.beta is None else as_amount(self.beta, "beta")
        fit, membership = soft.fit_shared(data, self.n_clusters, plan, fuzzy=False, value=beta)
        self.beta_ = membership.value
        return fit, membership


@dataclass(eq=False, repr=False)
class FuzzyCMeans(_SharingEstimator):
    """Fuzzy c-means. An exponent `m` near 1 gives k-means, and a larger one more overlap.

    None is 2 up to four columns, and 1 + 2 / columns above; `m_` is the value used.
    """

    n_clusters: int = _K
    m: float | None = None
    _: KW_ONLY
    n_init: int = 10
    max_iter: int = MAX_ITER
    tol: float = soft.TOL
    random_state: Any = 0
    time_limit: float | None = None

    def _share(self, data: Prepared, plan: SearchPlan) -> tuple[Fit, Membership]:
        m = None if self.m is None else as_amount(self.m, "m")
        if m is not None and not 1 < m < np.inf:
            raise InputError(f"m must be a finite number above 1, not {self.m!r}.")
        fit, membership = soft.fit_shared(data, self.n_clusters, plan, fuzzy=True, value=m)
        self.m_ = membership.value
        return fit, membership


@dataclass(eq=False, repr=False)
class KMedoids(CenterEstimator):
    """Clusters around rows of X, by "euclidean", "manhattan" or "cosine" distance.

    `medoid_indices_` are those rows, and `inertia_` is the sum of distances to them, not squared.
    """

    n_clusters: int = _K
    metric: Metric = "euclidean"
    _: KW_ONLY
    n_init: int = 10
    max_iter: int = 300
    random_state: Any = 0
    time_limit: float | None = None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        if self.metric not in get_args(Metric):
            raise InputError(f"metric must be one of {get_args(Metric)}, not {self.metric!r}.")
        plan = self._plan(Stopping.checked(self.max_iter, self.time_limit))
        X = self._read(X, fitting=True)
        data = self._prepare(in_space(X, self.metric), sample_weight)
        found = find_medoids(data, self.n_clusters, plan, self.metric)
        self.medoid_indices_ = np.array(
            [(data.inverse == at).argmax() for at in found.positions.tolist()]
        )
        labels = nearest_medoids(data.points, data.points[found.positions], self.metric)[0]
        centers = X[self.medoid_indices_]
        fit = Fit(centers, labels, found.cost, found.n_iter, found.stop_reason)
        return self._keep(fit.for_rows(data.inverse))

    def predict(self, X: Any) -> Ints:
        return nearest_medoids(*self._in_space(self._read(X)), self.metric)[0]

    def transform(self, X: Any) -> Floats:
        return distances_to(*self._in_space(self._read(X)), self.metric)

    def _costs(self, X: Floats) -> Floats:
        return nearest_medoids(*self._in_space(X), self.metric)[1]

    def _in_space(self, X: Floats) -> tuple[Floats, Floats]:
        return in_space(X, self.metric), in_space(self.cluster_centers_, self.metric)
