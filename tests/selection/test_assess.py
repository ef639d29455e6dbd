import numpy as np
import pytest
from sklearn import datasets, metrics
from sklearn.cluster import KMeans

from segmentry.cluster.nearest import nearest
from segmentry.cluster.search import sweep
from segmentry.selection.assess import assess
from segmentry.selection.choice import choose_k


def assessed(X, k):
    fit = sweep(X, [k])[k]
    return assess(X, fit.centers, fit.labels, names=[f"f{j}" for j in range(X.shape[1])]), fit


def messages(X, k):
    findings = assessed(X, k)[0].findings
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


@pytest.mark.parametrize("kind", ["shop", "wide shop", "flat"])
def test_stability_agrees_with_a_plain_bootstrap(shop, kind):
    X = shop(2_000)
    if kind == "wide shop":
        X = np.tile(shop(4_000), 10) + np.random.default_rng(0).normal(0, 0.7, (4_000, 30))
    elif kind == "flat":
        X = np.random.default_rng(0).random((4_000, 6))
    found, fit = assessed(X, 4)
    overlaps = []
    for seed in range(20):
        rows = np.random.default_rng(seed).integers(len(X), size=len(X))
        refit = KMeans(4, n_init=4, tol=0, random_state=seed).fit(X[rows]).labels_
        ours, theirs = np.eye(4)[fit.labels[rows]], np.eye(4)[refit]
        both = ours.T @ theirs
        overlaps.append((both / (ours.sum(0)[:, None] + theirs.sum(0) - both)).max(axis=1))
    allowed = 0.15 if kind == "flat" else 0.07
    assert found.stability == pytest.approx(np.mean(overlaps, axis=0), abs=allowed)


def test_old_centres_are_judged_as_they_stand_even_if_one_is_empty(groups):
    X, labels = groups([100, 100, 400], apart=20)
    means = [X[labels == c].mean(axis=0) for c in range(3)]
    centers = np.array([means[0], [1e3, 1e3], means[1], means[2] - 1, means[2] + 1])
    found = assess(X, centers, nearest(X, centers), names="xy")
    assert np.isnan([found.stability[1], found.silhouette[1]]).all()
    assert found.silhouette_quantiles[1] == []
    assert found.stability[[0, 2]].min() == 1 > 0.9 > found.stability[3:].max()


def test_stability_can_be_left_out(groups):
    X, labels = groups([50, 50])
    found = assess(X, np.zeros((2, 2)), labels, names="xy", stability=False)
    assert np.isnan(found.stability).all()
    assert found.silhouette.min() > 0.5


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
