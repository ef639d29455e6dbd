import numpy as np
import pytest
from sklearn.cluster import KMeans

from segmentry.selection.axes import box_sides
from segmentry.selection.gap import gap_statistic
from segmentry.selection.picks import first_gap


def pick(table):
    return first_gap(*(table[name].to_numpy() for name in ("k", "gap", "gap_se")))


def plain_gap(X, ks, references=25):
    """Tibshirani's method (b), step by step."""

    def log_wcss(rows):
        return np.log([KMeans(k, n_init=3, random_state=0).fit(rows).inertia_ for k in ks])

    axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False).Vh
    turned = X @ axes.T
    rng = np.random.default_rng(5)
    boxes = rng.uniform(turned.min(axis=0), turned.max(axis=0), (references, *X.shape))
    logs = np.array([log_wcss(box @ axes) for box in boxes])
    return logs.mean(axis=0) - log_wcss(X), logs.std(axis=0) * np.sqrt(1 + 1 / references)


def test_gap_agrees_with_a_plain_implementation(groups):
    X, _ = groups([120, 60, 70], d=3)
    gap, error = plain_gap(X, [1, 2, 3, 6])
    table = gap_statistic(X, [1, 2, 3, 6])
    assert list(table) == ["k", "gap", "gap_se"]
    assert (abs(table.gap - gap) < error).all()
    assert table.gap_se.mean() == pytest.approx(error.mean(), rel=0.3)


def test_small_references_give_the_gap_of_full_ones(shop):
    X = shop(3_000)
    full = gap_statistic(X, [1, 4, 10], references=10)
    small = gap_statistic(X, [1, 4, 10], references=100, sample_size=200)
    assert (abs(small.gap - full.gap) < 0.02).all()


def test_references_fill_the_datas_own_box_along_its_principal_axes():
    X = np.random.default_rng(0).uniform([0, 500], [1, 900], (2_000, 2))
    turned = X @ np.array([[0.6, 0.8], [-0.8, 0.6]])
    for rows in (X, turned):
        sides = box_sides(rows, np.ones(len(rows)), rows.mean(axis=0))
        assert sides == pytest.approx([1, 400], rel=0.05)
    table = gap_statistic(turned, range(1, 5), references=10)
    assert (table.gap.abs() < 3 * table.gap_se).all()


@pytest.mark.parametrize("kind", ["uniform", "normal"])
@pytest.mark.parametrize("d", [2, 5])
def test_gap_picks_one_for_noise(kind, d):
    X = getattr(np.random.default_rng(d), kind)(size=(400, d))
    assert pick(gap_statistic(X, range(1, 6))) == 1


def test_gap_picks_four_for_ruspini(public_set):
    assert pick(gap_statistic(public_set("ruspini"), range(1, 11))) == 4


def test_gap_stops_at_the_distinct_rows_and_has_no_value_there():
    table = gap_statistic([[0.1], [0.1], [0.1], [5], [9]], range(1, 11))
    assert table.k.tolist() == [1, 2, 3]
    assert table.gap.isna().tolist() == [False, False, True]
