import csv

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax

from segmentry import FuzzyCMeans, InputError, KMeans, KMedoids, MiniBatchKMeans, SoftKMeans
from segmentry.cluster.variants import VARIANTS, fit_variant

METRICS = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "cosine"}


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.parametrize(("n", "d"), [(5, 2), (40_000, 3), (3000, 17)])
def test_a_variant_labels_by_nearest_centre_in_any_row_order(cloud, squared, name, n, d):
    X, order = cloud(n, d), np.random.default_rng(0).permutation(n)
    fit, permuted = fit_variant(name, X, 5), fit_variant(name, X[order], 5)
    distances = squared(X, fit.centers)
    assert np.array_equal(fit.labels, distances.argmin(axis=1))
    assert len(set(fit.labels)) == 5
    assert fit.wcss == pytest.approx(distances.min(axis=1).sum())
    assert np.array_equal(fit.centers, permuted.centers)
    assert np.array_equal(fit.labels[order], permuted.labels)


def test_mini_batches_come_close_to_k_means(cloud):
    X = cloud(60_000, 3)
    best = KMeans(6).fit(X).inertia_
    assert MiniBatchKMeans(6).fit(X).inertia_ <= 1.005 * best
    streamed = MiniBatchKMeans(6)
    for batch in np.split(X, 100):
        streamed.partial_fit(batch)
    assert -streamed.score(X) <= 1.03 * best


def test_mini_batches_of_wide_rows_ignore_their_order(cloud):
    X, order = cloud(50_000, 6), np.random.default_rng(0).permutation(50_000)
    fit, permuted = MiniBatchKMeans(4).fit(X), MiniBatchKMeans(4).fit(X[order])
    assert np.array_equal(fit.cluster_centers_, permuted.cluster_centers_)
    assert np.array_equal(fit.labels_, fit.predict(X))
    assert fit.inertia_ <= 1.005 * KMeans(4).fit(X).inertia_


def test_partial_fit_keeps_each_centre_at_the_mean_of_its_rows():
    fit = MiniBatchKMeans(2).partial_fit([[0.0], [2.0], [100.0]])
    fit.partial_fit([[4.0], [106.0]], sample_weight=[1, 2])
    assert sorted(fit.cluster_centers_[:, 0]) == pytest.approx([2, 104])


@pytest.mark.parametrize("n", [500, 60_000])
def test_soft_centres_are_the_means_under_the_softmax(cloud, squared, n):
    X = cloud(n, 3)
    fit = SoftKMeans(4, beta=3).fit(X)
    shares = softmax(-3 * squared(X, fit.cluster_centers_), axis=1)
    np.testing.assert_allclose(fit.predict_proba(X), shares, atol=1e-12)
    np.testing.assert_allclose(
        fit.cluster_centers_, shares.T @ X / shares.sum(0)[:, None], atol=1e-4
    )


@pytest.mark.parametrize("m", [1.5, 2, 3])
def test_fuzzy_centres_are_the_means_under_bezdeks_shares(cloud, squared, m):
    X = cloud(800, 3)
    fit = FuzzyCMeans(3, m=m).fit(X)
    shares = squared(X, fit.cluster_centers_) ** (-1 / (m - 1))
    shares /= shares.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(fit.predict_proba(X), shares, atol=1e-12)
    pulls = shares**m
    np.testing.assert_allclose(fit.cluster_centers_, pulls.T @ X / pulls.sum(0)[:, None], atol=1e-4)


def test_fuzzy_centres_stay_apart_in_many_columns():
    X = np.random.default_rng(0).normal(size=(120, 200))
    X[:, :3] += 8 * np.eye(3)[np.arange(120) % 3]
    assert np.bincount(FuzzyCMeans(3).fit(X).labels_).tolist() == [40, 40, 40]


@pytest.mark.parametrize(
    "estimator",
    [SoftKMeans(3, beta) for beta in (0, 1e-300, 1e6, 1e308, np.inf)]
    + [FuzzyCMeans(3, m) for m in (1 + 1e-12, 1e6)],
)
def test_shares_never_overflow(cloud, estimator):
    X = cloud(300, 2) * 1e6
    shares = estimator.fit(X).predict_proba(np.vstack([X, estimator.cluster_centers_, [1e100, 0]]))
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert np.isfinite(estimator.cluster_centers_).all()


def test_shares_of_a_row_with_nan_are_refused(cloud):
    with pytest.raises(InputError, match="NaN in row 1"):
        SoftKMeans(3).fit(cloud(50, 2)).predict_proba([[0, 0], [np.nan, 0]])


def test_medoids_reproduce_pam(shared, benchmark_data):
    with (shared / "benchmarks" / "pam_reference.csv").open() as file:
        for row in csv.DictReader(file):
            for seed in range(5):
                fit = KMedoids(int(row["k"]), random_state=seed).fit(benchmark_data(row["dataset"]))
                assert fit.inertia_ == pytest.approx(float(row["total_distance"]), abs=1e-6)
                assert " ".join(map(str, sorted(fit.medoid_indices_ + 1))) == row["medoids_1_based"]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("n", "k"), [(700, 1), (700, 4), (90, 12)])
def test_no_swap_improves_the_medoids(cloud, metric, n, k):
    X, weights = cloud(n, 3) + 0.1, np.random.default_rng(0).random(n)
    fit = KMedoids(k, metric).fit(X, sample_weight=weights)
    matrix = cdist(X, X, METRICS[metric])
    assert np.array_equal(fit.cluster_centers_, X[fit.medoid_indices_])
    np.testing.assert_allclose(fit.transform(X), matrix[:, fit.medoid_indices_], atol=1e-12)
    assert fit.inertia_ == pytest.approx(weights @ matrix[:, fit.medoid_indices_].min(axis=1))
    for leaving in range(k):
        others = matrix[:, np.delete(fit.medoid_indices_, leaving)].min(axis=1, initial=np.inf)
        assert (weights @ np.minimum(matrix, others[:, None])).min() >= fit.inertia_ * (1 - 1e-9)
