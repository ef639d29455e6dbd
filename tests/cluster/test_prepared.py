import numpy as np
import pytest

from segmentry.cluster.prepared import prepare


@pytest.mark.parametrize("d", [1, 2, 4, 5, 12])
@pytest.mark.parametrize("outlier", [0, 1e12])
def test_the_points_are_the_distinct_rows_in_an_order_of_their_own(cloud, d, outlier):
    X = np.vstack([cloud(4000, d)] * 2 + [np.full(d, outlier), np.zeros(d), -np.zeros(d)])
    data = prepare(X)
    assert data.distinct == len(data.points) == len(np.unique(X + 0.0, axis=0))
    assert np.array_equal(data.points[data.inverse], X)
    assert np.array_equal(data.weights, np.bincount(data.inverse))
    assert np.array_equal(prepare(np.random.default_rng(0).permutation(X)).points, data.points)


@pytest.mark.parametrize("d", [3, 17])
def test_a_summary_keeps_the_weight_the_mean_and_about_the_wcss(cloud, squared, d):
    X = cloud(50_000, d)
    points, weights, scatter = prepare(X).summary(1000)
    assert 800 <= len(points) <= 1200
    assert weights.sum() == pytest.approx(len(X))
    np.testing.assert_allclose(np.average(points, 0, weights), X.mean(axis=0))
    estimate = weights @ squared(points, X[:5]).min(axis=1) + scatter
    assert estimate == pytest.approx(squared(X, X[:5]).min(axis=1).sum(), rel=0.03)


def test_a_sample_has_the_covariance_of_all_rows():
    X = np.random.default_rng(0).random((50_000, 8))
    points, weights, _ = prepare(X).summary(1000)
    error = np.cov(points.T, aweights=weights, bias=True) - np.cov(X.T, bias=True)
    assert np.abs(error).max() < 0.003 * X.var()


def test_every_box_holds_its_rows_sums(cloud):
    data = prepare(cloud(40_000, 3))
    tree = data.tree
    for box in range(0, len(tree.start), 97):
        rows = slice(tree.start[box], tree.stop[box])
        points, weights = data.points[rows], data.weights[rows]
        offsets = np.linalg.norm(points - tree.mean[box], axis=1)
        np.testing.assert_allclose(tree.mean[box], np.average(points, 0, weights))
        assert tree.scatter[box] == pytest.approx(weights @ offsets**2)
        assert offsets.max() <= tree.radius[box] * (1 + 1e-12)
