import numpy as np
import pytest
import sklearn.cluster
from hypothesis import given, settings
from hypothesis import strategies as st

from segmentry import KMeans
from segmentry.cluster.fit import IterationCapWarning
from segmentry.cluster.prepared import prepare
from segmentry.cluster.search import settle, trace


def test_the_four_point_example():
    fit = KMeans(2, init=[[1, 1], [5, 5]]).fit([[1, 1], [2, 1], [5, 5], [6, 6]])
    assert fit.cluster_centers_.tolist() == [[1.5, 1], [5.5, 5.5]]
    assert fit.inertia_ == 1.5


@settings(max_examples=25)
@given(
    st.integers(0, 999),
    st.integers(200, 6000),
    st.sampled_from([1, 2, 3, 4, 5, 8, 33]),
    st.integers(1, 9),
)
def test_the_loop_and_the_box_tree_agree_with_scikit_learn(seed, n, d, k):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) + 6 * rng.integers(3, size=(n, 1))
    peer = sklearn.cluster.KMeans(k, init=X[:k], n_init=1, tol=0, max_iter=1000).fit(X)
    for fit in settle(X, X[:k]), settle(prepare(X), X[:k]):
        np.testing.assert_allclose(fit.centers, peer.cluster_centers_, rtol=0, atol=1e-9)
        assert np.array_equal(fit.labels, peer.labels_)
        assert fit.wcss == pytest.approx(peer.inertia_, rel=1e-9)


@pytest.mark.filterwarnings("ignore::segmentry.cluster.fit.IterationCapWarning")
@pytest.mark.parametrize("d", [2, 7])
def test_each_recorded_step_is_a_plain_lloyd_step_and_wcss_never_rises(cloud, squared, d):
    X = cloud(40_000, d)
    history = KMeans(6, init=X[:6], max_iter=25, record=True).fit(X).history_
    assert len(history.wcss) > 10
    assert (np.diff(history.wcss) <= 0).all()
    for before, wcss, after in zip(
        history.centers, history.wcss, history.centers[1:], strict=False
    ):
        distances = squared(X, before)
        labels = distances.argmin(axis=1)
        assert wcss == pytest.approx(distances.min(axis=1).sum(), rel=1e-12)
        np.testing.assert_allclose(after, [X[labels == c].mean(0) for c in range(6)], rtol=1e-11)


@pytest.mark.parametrize("n", [500, 30_000])
def test_a_search_records_its_last_run(cloud, n):
    fit = KMeans(5, record=True).fit(cloud(n, 3))
    assert (np.diff(fit.history_.wcss) <= 0).all()
    assert len(fit.history_.wcss) == fit.n_iter_ + 1
    assert np.array_equal(fit.history_.centers[-1], fit.cluster_centers_)


@pytest.mark.parametrize("n", [300, 50_000])
def test_a_trace_falls_to_about_the_wcss_of_its_centres(cloud, squared, n):
    X = cloud(n, 3)
    steps = trace(X, 4)
    assert (np.diff(steps.wcss) <= 0).all()
    assert steps.wcss[-1] == pytest.approx(
        squared(X, steps.centers[-1]).min(axis=1).sum(), rel=0.01
    )


def test_a_cluster_that_starts_empty_is_refilled():
    X = np.array([[10.0], [20.0], [30.0]])
    fit = KMeans(3, init=[[40], [0], [10]]).fit(X)
    assert fit.inertia_ == 0
    assert np.array_equal(fit.cluster_centers_[fit.labels_], X)


@pytest.mark.parametrize("start", [np.zeros((5, 2)), np.full((5, 2), 1e100)])
def test_hopeless_starts_end_with_every_cluster_in_use(cloud, assert_fixed_point, start):
    X = cloud(3000, 2)
    fit = settle(X, start)
    assert_fixed_point(X, fit.centers, fit.labels, fit.wcss)


def test_a_point_exactly_between_two_centres_takes_the_lower_id():
    for start in [[0.0], [2.0]], [[2.0], [0.0]]:
        fit = KMeans(2, init=start).fit([[0.0], [1.0], [2.0]])
        assert fit.labels_[1] == 0
        assert KMeans(2, init=start).fit([[0.0], [2.0]]).predict([[1.0]]) == [0]


def test_ties_on_a_grid_are_broken_as_exact_arithmetic_breaks_them(squared):
    X = np.random.default_rng(0).integers(7, size=(20_000, 3)) / 10
    start = np.unique(X, axis=0)[::40]
    for steps in 1, 2, 3:
        with pytest.warns(IterationCapWarning):
            fit = settle(X, start, max_iter=steps)
        assert np.array_equal(fit.labels, squared(X, fit.centers).argmin(axis=1))


@pytest.mark.parametrize("n", [1500, 30_000])
@pytest.mark.parametrize("init", ["array", "k-means++", "random"])
@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, "no_change"),
        ({"tol": 0.5}, "center_shift"),
        ({"wcss_tol": 0.2}, "wcss_change"),
        ({"max_iter": 1}, "max_iter"),
        ({"time_limit": 0}, "time_limit"),
    ],
)
def test_any_stop_is_recorded_and_leaves_a_consistent_fit(
    cloud, squared, recwarn, n, init, options, reason
):
    X = cloud(n, 3)
    fit = KMeans(7, init=X[:7] if init == "array" else init, swaps=False, **options).fit(X)
    assert fit.stop_reason_ == reason
    assert [w.category for w in recwarn] == [IterationCapWarning] * (reason == "max_iter")
    assert np.array_equal(fit.predict(X), fit.labels_)
    assert fit.inertia_ == pytest.approx(squared(X, fit.cluster_centers_).min(axis=1).sum())


def test_a_run_from_given_centres_ignores_row_order(cloud):
    X = cloud(70_000, 3)
    order = np.random.default_rng(1).permutation(len(X))
    one, other = settle(X, X[:6]), settle(X[order], X[:6])
    assert np.array_equal(one.centers, other.centers)
    assert np.array_equal(one.labels[order], other.labels)
