"""What the estimators share: scikit-learn's conventions, around fits that do not use it."""

from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import (
    as_count,
    as_floats,
    as_seed,
    as_weights,
    check_distinct,
)
from segmentry.cluster.fit import Fit, Stopping
from segmentry.cluster.nearest import all_distances, nearest, nearest_two
from segmentry.cluster.prepared import Prepared, prepare
from segmentry.cluster.successive_halving import SearchPlan
from segmentry.errors import InputError


class CenterEstimator(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ClusterMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
):
    """A clustering in which each row belongs to its nearest centre.

    `fit` sets `cluster_centers_`, `labels_`, `inertia_`, `n_iter_` and `stop_reason_`.
    """

    n_clusters: int
    n_init: int
    random_state: Any

    def predict(self, X: Any) -> Ints:
        """The id of each row's nearest centre. A tie goes to the lowest."""
        return nearest(self._read(X), self.cluster_centers_)

    def transform(self, X: Any) -> Floats:
        """The distance from each row to each centre."""
        return all_distances(self._read(X), self.cluster_centers_, root=True)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the inertia of X, so that more is better."""
        costs = self._costs(self._read(X))
        return -float((as_weights(sample_weight, len(costs)) * costs).sum())

    def _costs(self, X: Floats) -> Floats:
        return nearest_two(X, self.cluster_centers_)[1]

    def _read(self, X: Any, fitting: bool = False) -> Floats:
        """Also records or checks the number and names of the columns."""
        if not fitting:
            check_is_fitted(self, "cluster_centers_")
        plain = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiu"
        if plain and not hasattr(self, "feature_names_in_"):  # Asking scikit-learn is slow.
            if fitting:
                self.n_features_in_ = X.shape[1]
            if getattr(self, "n_features_in_", None) == X.shape[1]:
                return as_floats(X)
        try:
            X = validate_data(
                self, X, reset=fitting, skip_check_array=bool(plain), ensure_all_finite=False
            )
        except (ValueError, OverflowError, np.exceptions.DTypePromotionError) as error:
            if not isinstance(error, ValueError):  # Dates, for one. Our own message is clearer.
                as_floats(X)
            raise InputError(str(error)) from None
        return as_floats(X)

    def _prepare(self, X: Floats, sample_weight: Any) -> Prepared:
        k = as_count(self.n_clusters, "n_clusters")
        data = prepare(X, sample_weight)
        check_distinct(k, data.distinct)
        return data

    def _plan(self, stopping: Stopping, **options: Any) -> SearchPlan:
        n_init = as_count(self.n_init, "n_init")
        return SearchPlan(as_seed(self.random_state), n_init, stopping, **options)

    def _keep(self, fit: Fit) -> Self:
        self.cluster_centers_ = fit.centers
        self.labels_ = fit.labels.astype(np.int32, copy=False)
        self.inertia_ = fit.wcss
        self.n_iter_ = fit.n_iter
        self.stop_reason_ = fit.stop_reason
        self._n_features_out = len(fit.centers)
        fit.warn_if_capped()
        return self
