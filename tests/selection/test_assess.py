import numpy as np
import pytest
from sklearn import datasets, metrics
from sklearn.cluster import KMeans

from segmentry import KMedoids
from segmentry.cluster.nearest import nearest
from segmentry.cluster.search import sweep
from segmentry.selection.assess import assess
from segmentry.selection.choice import choose_k


def assessed(X, k, **options):
    fit = sweep(X, [k])[k]
    return assess(
        X, fit.centers, fit.labels, names=[f"f{j}" for j in range(X.shape[1])], **options
    ), fit


def messages(X, k):
    findings = assessed(X, k, remembered=np.ones(k))[0].findings  # Spares the resampling.
    assert all(finding.advice for finding in findings)
    return " ".join(finding.message for finding in findings)


@pytest.mark.parametrize("n", [700, 30_000])
def test_figures_agree_with_the_table(shop, n):
    X = shop(n)
    choice = choose_k(X, k_min=4, k_max=4)
    found = assess(X, choice.fit.centers, choice.fit.labels, names="sfr")
    overall = np.average(found.silhouette, weights=np.bincount(choice.fit.labels))
    assert found.stability.min() == choice.table.stability[0]
    assert overall == pytest.approx(choice.table.silhouette[0], abs=1e-12)


def test_silhouettes_are_each_segments_own(shop):
    X = shop(500)
    found, fit = assessed(X, 3)
    values = metrics.silhouette_samples(X, fit.labels)
    for c, quantiles in enumerate(found.silhouette_quantiles):
        members = values[fit.labels == c]
        assert found.silhouette[c] == pytest.approx(members.mean())
        assert quantiles == pytest.approx(np.quantile(members, np.linspace(1, 0, 40)))


def assert_near_a_plain_bootstrap(stability, X, labels, model, resamples):
    """Within 0.05, beyond the standard error of the plain bootstrap itself."""
    k, overlaps = labels.max() + 1, []
    for seed in range(resamples):
        rows = np.random.default_rng(seed).integers(len(X), size=len(X))
        refit = model.set_params(random_state=seed).fit(X[rows]).labels_
        ours, theirs = np.eye(k)[labels[rows]], np.eye(k)[refit]
        both = ours.T @ theirs
        overlaps.append((both / (ours.sum(0)[:, None] + theirs.sum(0) - both)).max(axis=1))
    error = np.std(overlaps, axis=0) / np.sqrt(resamples)
    assert (abs(stability - np.mean(overlaps, axis=0)) <= 0.05 + error).all()


@pytest.mark.parametrize(("kind", "k"), [("shop", 6), ("wide shop", 3), ("flat", 4)])
def test_stability_agrees_with_a_plain_bootstrap(shop, kind, k):
    X, resamples = shop(1_500), 100
    if kind == "wide shop":  # Restarts on a sample, in the leading principal axes.
        X = np.tile(shop(4_200), 10) + np.random.default_rng(0).normal(0, 0.7, (4_200, 30))
        resamples = 10
    elif kind == "flat":
        X = np.random.default_rng(0).random((400, 6))
    found, fit = assessed(X, k)
    assert_near_a_plain_bootstrap(found.stability, X, fit.labels, KMeans(k, n_init=10), resamples)


def test_another_algorithms_segments_are_refitted_by_that_algorithm(shop):
    X = shop(200)
    model = KMedoids(4).fit(X)
    found = assess(X, model.cluster_centers_, model.labels_, names="sfr", algorithm="kmedoids")
    assert_near_a_plain_bootstrap(found.stability, X, model.labels_, KMedoids(4), 60)


def test_old_centres_are_judged_as_they_stand_even_if_one_is_empty(groups):
    X, labels = groups([100, 100, 400], apart=20)
    means = [X[labels == c].mean(axis=0) for c in range(3)]
    centers = np.array([means[0], [1e3, 1e3], means[1], means[2] - 1, means[2] + 1])
    found = assess(X, centers, nearest(X, centers), names="xy")
    assert np.isnan([found.stability[1], found.silhouette[1]]).all()
    assert found.silhouette_quantiles[1] == []
    assert found.stability[[0, 2]].min() == 1 > 0.9 > found.stability[3:].max()


def test_the_verdict_is_on_the_segments_given_and_not_on_a_fresh_fit(groups):
    X, labels = groups([200, 200])
    centers = np.array([X[labels == c].mean(axis=0) for c in range(2)])
    assert assess(X, centers, labels, names="xy").verdict("natural") == "natural"

    across = X.mean(axis=0) + np.outer([1, -1], (centers[1] - centers[0])[::-1] * [1, -1])
    cut = assess(X, across, nearest(X, across), names="xy")
    assert cut.verdict("natural") == "unstable"
    assert f"do not all survive resampling (stability {cut.stability.min():.2f})" in cut.sentence

    kept = assess(X, across, nearest(X, across), names="xy", remembered=np.array([0.9, 0.7]))
    assert kept.verdict("natural") == "constructed"
    assert "loose borders (stability 0.70 when they were drawn)" in kept.sentence


def test_one_segment_is_stable_and_has_no_silhouette():
    found, _ = assessed(np.ones((1, 2)), 1)
    assert (found.stability.tolist(), found.silhouette_quantiles, found.findings) == ([1], [[]], [])


@pytest.mark.parametrize("name", ["jain", "spiral", "chainlink", "atom"])
@pytest.mark.parametrize("k", [2, 3, 8])
def test_curved_public_sets_are_said_not_to_suit_k_means(public_set, name, k):
    X = public_set(name)
    for form in (X, X / X.std(axis=0)):
        assert "k-means does not suit the shape" in messages(form, k)


@pytest.mark.parametrize("make", [datasets.make_moons, datasets.make_circles])
def test_large_curved_sets_are_said_not_to_suit_k_means(make):
    assert "non-convex" in messages(make(10_000, noise=0.03, random_state=0)[0], 2)


@pytest.mark.parametrize("columns", [2, 3])
@pytest.mark.parametrize("k", [3, 5, 8])
def test_ordinary_customers_raise_no_finding(shop, columns, k):
    assert messages(shop(3_000)[:, :columns], k) == ""


def test_each_failed_assumption_is_named(shop):
    X, labels = np.random.default_rng(1).normal(size=(600, 2)), np.repeat([0, 1], 300)
    X[:, 0] += 30 * labels
    assert messages(X, 2) == ""
    assert "elongated" in messages(X * [1, 5], 2)
    assert "unequal in size" in messages(X[:315], 2)
    X[labels == 1] += 4 * np.random.default_rng(0).normal(size=(300, 2))
    assert "unequal in density" in messages(X, 2)
    assert "There are 12 features" in messages(np.hstack([shop(300, s) for s in range(4)]), 3)
    X = shop(300)
    assert '"f2" and "f3"' in messages(np.column_stack([X, 0.1 * X[:, 0] - X[:, 2]]), 3)
