import csv

import numpy as np
import pytest
import sklearn.cluster

from segmentry import InputError, KMeans, sweep
from segmentry.cluster.descent import StepLimits
from segmentry.cluster.nearest import nearest
from segmentry.cluster.perturbations import Perturbation
from segmentry.cluster.quick import Moves, QuickFits, restarts

SHAPES = [(60, 1), (900, 2), (5000, 3), (60_000, 3), (5000, 6), (35_000, 9), (300, 200)]


@pytest.mark.parametrize(("n", "d"), SHAPES)
def test_every_fit_is_a_fixed_point_and_wcss_falls_with_k(cloud, assert_fixed_point, n, d):
    X = cloud(n, d)
    fits = sweep(X, range(1, 8))
    for fit in fits.values():
        assert fit.stop_reason == "no_change"
        assert len(fit.restart_wcss) == 10
        assert fit.labels.dtype == np.int8
        assert_fixed_point(X, fit.centers, fit.labels, fit.wcss)
    assert (np.diff([fit.wcss for fit in fits.values()]) < 0).all()


def test_wcss_falls_with_k_even_when_the_search_is_poor():
    X = np.random.default_rng(0).normal(size=(200, 2))
    fits = sweep(X, range(20, 60), n_init=1, swaps=False)
    assert (np.diff([fit.wcss for fit in fits.values()]) <= 0).all()


@pytest.mark.parametrize(("n", "d"), SHAPES)
def test_row_order_changes_nothing(cloud, n, d):
    X, order = cloud(n, d), np.random.default_rng(1).permutation(n)
    weights = np.random.default_rng(2).random(n)
    for given, permuted in (None, None), (weights, weights[order]):
        one = sweep(X, [5], sample_weight=given)[5]
        other = sweep(X[order], [5], sample_weight=permuted)[5]
        assert np.array_equal(one.centers, other.centers)
        assert np.array_equal(one.labels[order], other.labels)
        assert one.wcss == other.wcss


@pytest.mark.parametrize(("n", "d"), [(1000, 3), (20_000, 2), (8000, 8)])
def test_wcss_is_no_worse_than_ten_restarts_of_scikit_learn(cloud, n, d):
    X = cloud(n, d)
    for k, fit in sweep(X, [3, 6, 9]).items():
        peer = sklearn.cluster.KMeans(k, n_init=10, random_state=0).fit(X)
        assert fit.wcss <= 1.0002 * peer.inertia_


def test_k_above_the_distinct_points_is_refused_and_ends_a_sweep():
    X = np.repeat(np.arange(12.0).reshape(6, 2), [1, 2, 3, 4, 3, 2], axis=0)
    for init in "k-means++", np.arange(16.0).reshape(8, 2):
        with pytest.raises(InputError, match="6 distinct points"):
            KMeans(8, init=init).fit(X)
    fits = sweep(X, range(1, 11))
    assert list(fits) == [1, 2, 3, 4, 5, 6]
    assert fits[6].wcss == 0


@pytest.mark.parametrize("shape", [(1, 3), (5000, 2), (5000, 7)])
def test_identical_rows_are_one_cluster(shape):
    fits = sweep(np.full(shape, 19.99), range(1, 5))
    assert list(fits) == [1]
    assert fits[1].wcss == pytest.approx(0, abs=1e-20)


@pytest.mark.parametrize(("n", "d"), [(200, 2), (30_000, 3), (6000, 6)])
def test_points_near_a_billion_cluster_like_points_near_zero(n, d):
    rng = np.random.default_rng(0)
    X = (rng.integers(30, size=(n, d)) + 45 * rng.integers(3, size=(n, 1))).astype(float)
    near, far = (KMeans(3).fit(X + offset) for offset in (0, 1e9))
    assert len(set(zip(near.labels_, far.labels_, strict=True))) == 3
    assert far.inertia_ == pytest.approx(near.inertia_, rel=1e-9)


def test_points_near_a_billion_that_differ_by_one_are_told_apart():
    X = 1e9 + np.array([[0.0], [0], [1], [1], [2]])
    assert sorted(KMeans(3).fit(X).cluster_centers_[:, 0] - 1e9) == [0, 1, 2]


@pytest.mark.parametrize("scale", [1e-120, 1e120])
def test_the_unit_does_not_matter(cloud, scale):
    X = cloud(20_000, 3)
    assert sweep(X * scale, [4])[4].wcss == pytest.approx(sweep(X, [4])[4].wcss * scale**2, 1e-4, 0)


@pytest.mark.parametrize("d", [2, 6])
@pytest.mark.parametrize("outlier", [1e6, 1e14, 1e40])
def test_a_huge_outlier_costs_the_rest_no_precision(cloud, assert_fixed_point, d, outlier):
    X = cloud(15_000, d)
    alone = sweep(X, [3])[3]
    X = np.vstack([X, np.full(d, outlier)])
    for fit in KMeans(4).fit(X), KMeans(4, init=X[:4]).fit(X):
        assert_fixed_point(X, fit.cluster_centers_, fit.labels_, fit.inertia_)
        assert fit.inertia_ == pytest.approx(alone.wcss, rel=0.01)


@pytest.mark.parametrize("d", [3, 10])
def test_a_small_distant_group_gets_its_centre(d):
    X = np.random.default_rng(0).normal(size=(100_000, d))
    X[:10] += 200
    labels = sweep(X, [2])[2].labels
    assert (labels == labels[0]).sum() == 10


@pytest.mark.parametrize(("n", "d"), [(400, 2), (30_000, 3), (8000, 6)])
def test_weights_count_as_copies(cloud, assert_fixed_point, n, d):
    X, weights = cloud(n, d), np.random.default_rng(0).integers(4, size=n)
    fit = sweep(X, [4], sample_weight=weights)[4]
    assert_fixed_point(X, fit.centers, fit.labels, fit.wcss, weights)
    assert fit.wcss == pytest.approx(sweep(X.repeat(weights, axis=0), [4])[4].wcss, rel=2e-4)


def test_weights_may_differ_by_many_orders_of_magnitude(cloud, assert_fixed_point):
    X, weights = cloud(3000, 2), np.ones(3000)
    X[:1000] += 1e15
    weights[:1000] = 1e-26
    fit = sweep(X, [4], sample_weight=weights)[4]
    assert_fixed_point(X, fit.centers, fit.labels, fit.wcss, weights)


@pytest.mark.parametrize("d", [2, 6])
def test_groups_too_far_apart_for_single_precision_are_each_divided_well(cloud, d):
    X = cloud(600, d)
    best = {k: fit.wcss for k, fit in sweep(X, range(1, 6)).items()}
    both = sweep(np.vstack([X, X + 1e9]), [6])[6]
    assert both.wcss == pytest.approx(min(best[k] + best[6 - k] for k in best), rel=1e-3)


@pytest.mark.parametrize(("d", "k"), [(1, 1), (3, 6), (4, 4), (21, 9)])
@pytest.mark.parametrize("outlier", [0, 1e30])
def test_a_quick_run_takes_lloyds_steps(cloud, squared, d, k, outlier):
    X, weights = cloud(333, d), np.random.default_rng(0).poisson(1, 333).astype(float)
    X += np.random.default_rng(0).normal(0, 0.01, X.shape)  # So that no distances tie.
    X[0] += outlier
    centers = start = X[weights > 0][:k]
    for _ in range(3):
        pulls = np.eye(k)[squared(X, centers).argmin(axis=1)].T * weights
        centers = pulls @ X / pulls.sum(axis=1, keepdims=True)
    moves = Moves(np.array([[Perturbation(k, 0)]]), start[None, None])
    ends = QuickFits(X, weights).descend(moves, StepLimits(3, momentum=False))
    np.testing.assert_allclose(ends.centers[0, 0], centers, atol=1e-12)
    assert ends.wcss[0, 0] == pytest.approx(weights @ squared(X, centers).min(axis=1), rel=1e-5)


def test_starts_are_drawn_by_weight_times_squared_distance(squared):
    X, weights = np.random.default_rng(0).normal(size=(70, 2)), np.arange(70.0) % 4
    moves = Moves(np.array([[Perturbation(2, 2)] * 40_000]))
    starts = QuickFits(X, weights).descend(moves, StepLimits(0)).start[0]
    first, onward = weights / weights.sum(), squared(X, X) * weights
    second = first @ (onward / onward.sum(axis=1, keepdims=True))
    for c, chances in enumerate([first, second]):
        drawn = np.bincount(nearest(starts[:, c], X), minlength=70)
        assert (abs(drawn - 40_000 * chances) <= 5 * np.sqrt(40_000 * chances)).all()


def test_each_resample_is_fitted_by_its_own_weights_alone(cloud, squared):
    X, draws = cloud(500, 3), np.random.default_rng(0).multinomial(500, np.full(500, 0.002), 3)
    draws[2] = 250 * (np.arange(500) < 2)  # Fewer points than centres.
    fits, moves = QuickFits(X, np.ones(500)), restarts([5, 5, 5], 2, [7, 8, 9])
    best = fits.best(Moves(moves, resamples=draws * 1.0))
    for at, weights in enumerate(draws * 1.0):
        alone = QuickFits(X, weights).best(Moves(moves[at : at + 1]))
        assert np.array_equal(best.centers[at], alone.centers[0])
        own = squared(X, best.centers[at])[np.arange(500), best.labels[at]]
        assert weights @ own == pytest.approx(best.wcss[at], rel=1e-5)
    assert best.wcss[2] == 0
    unused = QuickFits(X, np.ones(500))
    assert np.array_equal(fits.best(Moves(moves)).centers, unused.best(Moves(moves)).centers)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[1, 2], [np.nan, 1]], {}, "NaN in row 1, column 0"),
        ([[1, 2], [1, np.inf]], {"sample_weight": [2, 1]}, "infinity in row 1, column 1"),
        ([[1.0], [1e200]], {}, "too large"),
        ([[0.0], [1e-200]], {}, "too little"),
        ([[0, 0], [1e-200, 0], [1, 1]], {}, "differ by too little"),
        ([[0], [1e-100]], {"sample_weight": [1e-200] * 2}, "too small together"),
        ([[10**400], [1]], {}, "real numbers"),
        (np.arange(3).astype("M8[D]")[:, None], {}, "real numbers"),
        (np.empty((0, 3)), {}, "empty"),
        ([1, 2, 3], {}, "one row a point"),
        ([["a"], ["b"]], {}, "real numbers"),
        ([[1], [2]], {"sample_weight": [1, -1]}, "negative"),
        ([[1], [2]], {"sample_weight": [1]}, "2 rows"),
        ([[1], [2]], {"n_init": 0}, "n_init"),
        ([[1], [2]], {"time_limit": -1}, "time_limit"),
    ],
)
def test_bad_input_is_refused_with_the_reason(X, options, message):
    with pytest.raises(InputError, match=message):
        sweep(X, [1, 2], **options)


def test_swaps_reach_the_best_known_wcss(shared, benchmark_data):
    with (shared / "benchmarks" / "best_known.csv").open() as file:
        for row in csv.DictReader(file):
            X, k = benchmark_data(row["dataset"]), int(row["k"])
            found = [sweep(X, [k], random_state=seed)[k].wcss for seed in range(10)]
            assert np.mean(found) <= 1.0005 * float(row["wcss"]), row


@pytest.mark.parametrize("name", ["s1", "s2", "s3", "s4", "a1", "a2", "a3", "unbalance", "birch1"])
def test_every_true_cluster_gets_a_centre(shared, benchmark_data, name):
    X, labels = benchmark_data(name), np.loadtxt(shared / f"benchmarks/sipu/{name}.labels0.gz")
    truth = np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])
    for seed in range(2):
        centers = KMeans(len(truth), random_state=seed).fit(X).cluster_centers_
        assert len(set(nearest(centers, truth))) == len(truth)
