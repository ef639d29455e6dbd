"""What choose_k hands back beside its answer, and the inputs at its limits."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from segmentry.errors import InputError
from segmentry.selection.choice import choose_k

FOUR_POINTS = [[1, 1], [2, 1], [5, 5], [6, 6]]


def test_the_table_describes_each_ks_own_fit(shop):
    X = shop(600)
    choice = choose_k(X, k_max=6)
    for row in choice.table.iloc[1:].itertuples():
        fit = choice.fit_at(row.k)
        assert row.wcss == fit.wcss
        assert row.smallest_share == np.bincount(fit.labels).min() / len(X)
        assert row.silhouette_se == 0
        for figure in ("silhouette", "davies_bouldin", "calinski_harabasz"):
            expected = getattr(metrics, f"{figure}_score")(X, fit.labels)
            assert getattr(row, figure) == pytest.approx(expected, rel=1e-9)


def test_every_method_picks_well_separated_groups():
    X = np.random.default_rng(0).normal(size=(300, 2)) + np.repeat(
        [[0, 0], [20, 0], [10, 17]], 100, 0
    )
    assert choose_k(X).picks == dict.fromkeys(
        [
            "elbow",
            "silhouette",
            "gap",
            "largest_gap",
            "davies_bouldin",
            "calinski_harabasz",
            "stability",
        ],
        3,
    )


def test_ten_distant_rows_among_200_000_count_in_the_sampled_evidence(groups):
    X, _ = groups([200_000, 10], apart=300)
    choice = choose_k(X, k_max=3, min_share=0)
    row = choice.table.set_index("k").loc[2]
    assert (choice.k, choice.verdict, row.stability) == (2, "natural", 1)
    assert row.silhouette > 0.98
    assert 0 < row.silhouette_se < 0.001


def test_a_fixed_k_is_kept_and_judged_inside_the_range_or_out(groups):
    X, _ = groups([100, 150, 80])
    free, fixed = choose_k(X, k_max=5), choose_k(X, k_max=5, k=12)
    assert (fixed.k, len(fixed.fit.centers), fixed.runner_up) == (12, 12, 3)
    assert fixed.verdict != "natural"
    assert fixed.table.k.tolist() == [1, 2, 3, 4, 5, 12]
    assert fixed.picks == free.picks
    assert "would give 3" in fixed.reason
    pd.testing.assert_frame_equal(free.at(12).table, fixed.table, rtol=1e-12)
    assert free.at(12).reason == fixed.reason
    assert fixed.at(3).verdict == "natural"


def test_four_points_make_two_segments():
    choice = choose_k(FOUR_POINTS, k=2)
    assert sorted(choice.fit.centers.tolist()) == [[1.5, 1], [5.5, 5.5]]
    assert choice.table.k.tolist() == [1, 2, 3, 4]


def test_a_hundred_customers_make_three_segments(shop):
    choice = choose_k(shop(100)[:, :2], k=3)
    assert set(choice.fit.labels) == {0, 1, 2}
    assert choice.table.iloc[1:].notna().all(axis=None)


@pytest.mark.parametrize(("n", "most"), [(6, 3), (45, 4)])
def test_a_handful_of_customers_do_not_get_a_segment_each(shop, n, most):
    assert 3 <= choose_k(shop(n)).k <= most


def test_a_choice_can_be_pickled_before_its_table_is_measured(shop):
    choice = choose_k(shop(100), k_max=4)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(choice)).table, choice.table)


def test_segments_of_one_customer_are_not_called_stable():
    assert choose_k(FOUR_POINTS).table.stability.iloc[-1] < 0.75


@pytest.mark.parametrize("n", [1, 37])
def test_identical_customers_make_one_segment(n):
    choice = choose_k(np.full((n, 3), 19.99))
    assert (choice.k, choice.runner_up) == (1, None)
    assert set(choice.picks.values()) == {None}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 5}, "4 distinct points"),
        ({"k_min": 5}, "4 distinct points"),
        ({"k": 0}, "k must be"),
        ({"k": 2.5}, "k must be"),
        ({"k_min": 3, "k_max": 2}, "k_max must be"),
        ({"min_share": 2}, "fraction"),
        ({"min_share": -0.1}, "min_share must be"),
    ],
)
def test_impossible_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        choose_k(FOUR_POINTS, **options)


@pytest.mark.parametrize(("scale", "offset"), [(1e-100, 0), (1e100, 0), (1, 1e9)])
def test_units_do_not_matter(groups, scale, offset):
    X, _ = groups([60, 90, 50], d=3)
    choice = choose_k(X * scale + offset, k_max=5)
    assert (choice.k, choice.verdict) == (3, "natural")


@pytest.mark.parametrize("copies", [1, 2])
def test_row_order_and_thread_count_do_not_matter(shop, copies):
    X = np.hstack([shop(12_000, seed) for seed in range(copies)])
    script = (
        "import pickle, sys; from segmentry import choose_k; "
        "pickle.dump(choose_k(pickle.load(sys.stdin.buffer), k_max=4).table, sys.stdout.buffer)"
    )
    alone = subprocess.run(
        [sys.executable, "-c", script],
        input=pickle.dumps(np.random.default_rng(0).permutation(X)),
        env=os.environ | {"NUMBA_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        check=True,
    )
    assert pickle.loads(alone.stdout).equals(choose_k(X, k_max=4).table)
