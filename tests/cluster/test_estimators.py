import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from segmentry import FuzzyCMeans, InputError, KMeans, KMedoids, MiniBatchKMeans, SoftKMeans

each = pytest.mark.parametrize("kind", [KMeans, MiniBatchKMeans, SoftKMeans, FuzzyCMeans, KMedoids])


@each
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks_pass(kind):
    check_estimator(kind())


@each
def test_every_form_of_a_matrix_gives_the_same_fit(kind):
    X = np.random.default_rng(0).integers(100, size=(300, 3))
    frozen = X.astype(float)
    frozen.flags.writeable = False
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    expected = kind(3).fit(X.astype(float))
    for form in X, X.astype("f4"), np.asfortranarray(X), X.repeat(2, 1)[:, ::2], frozen, frame:
        fit = pickle.loads(pickle.dumps(kind(3).fit(form)))
        assert np.array_equal(fit.cluster_centers_, expected.cluster_centers_)
        assert np.array_equal(fit.predict(form), expected.labels_)
        assert np.array_equal(fit.transform(form).argmin(axis=1), expected.labels_)
        assert fit.score(form) == pytest.approx(-expected.inertia_)


@each
def test_it_works_in_a_pipeline_and_a_grid_search(cloud, kind):
    pipeline = make_pipeline(StandardScaler(), kind())
    grid = {f"{kind.__name__.lower()}__n_clusters": [2, 5]}
    assert list(GridSearchCV(pipeline, grid, cv=2).fit(cloud(200, 2)).best_params_.values()) == [5]


@each
@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[0, 1], [np.nan, 1], [2, 2]], "NaN"),
        ([[0, 1], [np.inf, 1], [2, 2]], "infinity"),
        (np.empty((0, 2)), "0 sample"),
        ([[0, 1], [0, 1], [2, 2]], "2 distinct points"),
        ([[0, 0], [1e-200, 0], [2e-200, 0], [1, 1]], "differ by too little"),
        (pd.DataFrame({"a": [1.0, 2, 3], "b": pd.date_range("2020", periods=3)}), "real numbers"),
    ],
)
def test_bad_data_is_refused_with_the_reason(kind, X, message):
    with pytest.raises(InputError, match=message):
        kind(3).fit(X)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (KMeans(0), "n_clusters"),
        (KMeans(2, init="best"), "init"),
        (KMeans(2, init=[[0, 0]]), "1 centres"),
        (KMeans(2, init=[[0], [1]]), "1 columns"),
        (KMeans(2, tol=-1), "tol"),
        (SoftKMeans(2, beta=-1), "beta"),
        (FuzzyCMeans(2, m=1), "above 1"),
        (KMedoids(2, metric="hamming"), "metric"),
        (KMedoids(2, metric="cosine"), "all zeros"),
    ],
)
def test_bad_options_are_refused_by_name(estimator, message):
    with pytest.raises(InputError, match=message):
        estimator.fit([[0, 0], [1, 0], [5, 5]])
