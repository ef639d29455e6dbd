import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import metrics

from segmentry.errors import InputError
from segmentry.selection.indices import calinski_harabasz_score, davies_bouldin_score
from segmentry.selection.partition import labelled
from segmentry.selection.picks import elbow
from segmentry.selection.samples import covering_sample
from segmentry.selection.silhouette import silhouette_score, silhouettes

SCORES = [silhouette_score, davies_bouldin_score, calinski_harabasz_score]
each_score = pytest.mark.parametrize("score", SCORES)


@each_score
@pytest.mark.parametrize(("n", "d", "k"), [(7, 1, 5), (333, 3, 4), (2_500, 2, 2), (200, 37, 60)])
def test_scores_agree_with_scikit_learn(score, n, d, k):
    rng = np.random.default_rng(n)
    labels = rng.integers(k, size=n)
    X = rng.normal(size=(n, d)) + labels[:, None]
    # scikit-learn takes distances from dot products, so a lone row is 1e-8 from its own mean.
    expected = getattr(metrics, score.__name__)(X, labels)
    assert score(X, labels) == pytest.approx(expected, rel=1e-9 if n > 10 * k else 1e-6)


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=5, max_size=60))
def test_silhouette_is_exact_with_repeated_rows_and_lone_ones(rows):
    table = np.array([*rows, (0, 0, 4)])
    X, labels = table[:, :2], table[:, 2]
    expected = metrics.silhouette_score(cdist(X, X), labels, metric="precomputed")
    assert silhouette_score(X, labels) == pytest.approx(expected, abs=1e-12)


@each_score
def test_scores_ignore_containers_label_names_row_order_and_offset(score, groups):
    X, labels = groups([40, 90, 25])
    expected = score(X, labels)
    order = np.random.default_rng(0).permutation(len(X))
    names = np.array(["vip", "new", "lapsed"])[labels]
    assert score(pd.DataFrame(X), pd.Series(names, dtype="category")) == expected
    assert score(X[order].tolist(), (labels[order] - 1).tolist()) == pytest.approx(
        expected, rel=1e-13
    )
    assert score(X + 1e9, labels) == pytest.approx(expected, rel=1e-6)


@each_score
@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 0, 0, 0], "at least 2 clusters"),
        ([0, 1, 2, 3], "fewer clusters than rows"),
        ([0, 1], "one label a row"),
        (["a", "b", None, "a"], "missing"),
    ],
)
def test_labels_that_cannot_be_scored_are_refused(score, labels, message):
    with pytest.raises(InputError, match=message):
        score([[1], [2], [5], [6]], labels)


@each_score
@pytest.mark.parametrize(("scale", "message"), [(1e-300, "too little"), (1e300, "too large")])
def test_rows_whose_squares_float64_cannot_hold_are_refused(score, scale, message):
    with pytest.raises(InputError, match=message):
        score(scale * np.array([[1], [2], [5], [6]]), [0, 0, 1, 1])


@pytest.mark.parametrize("d", [2, 8])
def test_a_sampled_silhouette_is_within_its_error(groups, d):
    X, labels = groups([4_000, 1_500, 500], d=d, apart=2)
    estimate = silhouettes(covering_sample(labelled(X, labels), 1_000))
    assert 0 < abs(estimate.mean - silhouette_score(X, labels)) < 3 * estimate.error < 0.05


def test_a_sampled_silhouette_does_not_depend_on_row_order(groups):
    X, labels = groups([400, 900], apart=3)
    estimates = [silhouette_score(X[::by], labels[::by], sample_size=100) for by in (1, -1)]
    assert estimates[0] == estimates[1]


def test_a_sample_covers_a_cluster_of_ten_among_200_000(groups):
    X, labels = groups([200_000, 10], apart=300)
    sample = covering_sample(labelled(X, labels), 1_000)
    assert sorted(sample.taken) == [10, 1_000]
    estimates = {silhouette_score(X, labels, sample_size=500, random_state=s) for s in range(3)}
    assert len(estimates) == 3
    assert min(estimates) > 0.98


@pytest.mark.parametrize(
    "wcss", [[50, 40, 30, 20, 10], [100, 99, 98.5, 98.2, 98], [50, 48, 42, 30, 5], [5, 1], [0]]
)
def test_a_curve_with_no_bend_has_no_elbow(wcss):
    assert elbow(np.arange(len(wcss)) + 1, np.array(wcss, float)) is None


def test_the_elbow_is_where_the_curve_flattens():
    assert elbow(np.arange(1, 7), np.array([100.0, 55, 12, 10, 9, 8])) == 3
