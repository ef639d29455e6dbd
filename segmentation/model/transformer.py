"""A run's scaling as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from segmentry.errors import InputError
from segmentry.measures.builtin import BUILT_IN
from segmentry.model.scaling import RHYTHM_MEASURES, Floats, fit_scaling, typical_gap
from segmentry.settings.run import ScaleMethod

_DEFAULT_FEATURES = [name for name, measure in BUILT_IN.items() if measure.is_default]


@dataclass(eq=False, repr=False)
class CustomerScaler(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Scales customers as a run does. The parameters are the run's options of the same names.

    `features` are columns of a DataFrame. None takes spending, frequency and recency if the frame
    has all three, and otherwise every column. `tenure`, feature or not, gives the shop's rhythm.
    A transformer cannot drop rows, so a missing value is refused unless `missing` is "median".
    `fit` sets `scaling_`, whose `scales` are the rows of a run's table `scaling`.
    """

    features: Sequence[str] | None = None
    _: KW_ONLY
    scale: str = "log"
    weights: Mapping[str, float] | None = None
    missing: str = "exclude"
    window_days: int | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.scale not in (methods := get_args(ScaleMethod)):
            raise InputError(f"scale must be one of {', '.join(methods)}, not {self.scale!r}.")
        if self.missing not in ("exclude", "median"):
            raise InputError(f'missing must be "exclude" or "median", not {self.missing!r}.')
        if self.features is not None and not _has_names(X):
            raise InputError("features names columns, so X must be a DataFrame with named columns.")
        columns = list(X.columns) if _has_names(X) else []
        meanings = {name.casefold(): name for name in columns if name.casefold() in BUILT_IN}
        features = self.features or columns
        if self.features is None and meanings.keys() >= set(_DEFAULT_FEATURES):
            features = [meanings[name] for name in _DEFAULT_FEATURES]
        values = self._read(X, features, fitting=True)
        rhythm = None
        if meanings.keys() >= set(RHYTHM_MEASURES):
            history = (X[meanings[name]].to_numpy(float) for name in RHYTHM_MEASURES)
            rhythm = typical_gap(*history, window_days=self.window_days)
        self.scaling_ = fit_scaling(
            values,
            list(features) or [f"x{j}" for j in range(values.shape[1])],
            method=self.scale,
            weights=self.weights,
            meanings=meanings,
            fill_missing=self.missing == "median",
            rhythm=rhythm,
        )
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.scaling_.transform(self._read(X, getattr(self, "feature_names_in_", [])))

    def inverse_transform(self, X: Any) -> Floats:
        """Scaled rows, such as centres, in real units. A clipped value comes back as its fence."""
        check_is_fitted(self)
        if self.scaling_.unit_length:
            raise InputError('scale="unit" keeps only directions, which have no real units.')
        scaled = check_array(X, dtype=np.float64)
        if scaled.shape[1] != self.n_features_in_:
            raise InputError(f"X has {scaled.shape[1]} columns, not {self.n_features_in_}.")
        return self.scaling_.real_units(scaled)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        is_named = input_features is None or hasattr(self, "feature_names_in_")
        return np.array(self.scaling_.features if is_named else input_features, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing == "median"
        return tags

    def _read(self, X: Any, features: Sequence[str], fitting: bool = False) -> Floats:
        if len(features) and _has_names(X):
            if absent := [name for name in features if name not in X.columns]:
                raise InputError(f'X has no column "{absent[0]}". It has: {", ".join(X.columns)}.')
            X = X[list(features)]
        finite = self.missing != "median" or "allow-nan"
        try:
            values: Floats = validate_data(
                self, X, reset=fitting, dtype=np.float64, ensure_all_finite=finite
            )
        except ValueError as error:
            raise InputError(str(error)) from None
        return values


def _has_names(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns)
