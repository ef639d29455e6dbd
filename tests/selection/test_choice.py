"""choose_k's answers: K, the verdict and the reason."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shops

from segmentry.model.scaling import fit_scaling
from segmentry.selection.choice import choose_k

KNOWN = {"s1": 15, "s2": 15, "s3": 15, "s4": 15, "a1": 20, "r15": 15, "unbalance": 8}


@pytest.mark.parametrize(
    ("name", "k"), [*KNOWN.items(), ("hepta", 7), ("tetra", 4), ("ruspini", 4)]
)
def test_the_true_k_is_found_on_public_sets(public_set, name, k):
    choice = choose_k(public_set(name), k_max=25, min_share=0)
    assert (choice.k, choice.verdict) == (k, "natural")


@pytest.mark.parametrize("k", range(2, 11))
def test_the_true_k_is_found_on_separated_groups_of_unequal_size(groups, k):
    X, _ = groups(np.geomspace(25, 200, k).astype(int), d=2 + k % 7, apart=7, seed=k)
    choice = choose_k(X, k_max=12)
    assert (choice.k, choice.verdict) == (k, "natural")


def test_groups_within_groups_are_found_where_silhouette_sees_only_the_outer(groups):
    X, labels = groups([100] * 4)
    X[labels < 2] += 200
    choice = choose_k(X)
    assert (choice.k, choice.picks["silhouette"]) == (4, 2)


def test_mall_customers_make_five_segments(shared):
    table = pd.read_csv(shared / "customers/Mall_Customers.csv").iloc[:, 3:]
    for X in (table, (table - table.mean()) / table.std()):
        assert choose_k(X).k == 5


@pytest.mark.parametrize("kind", ["uniform", "normal", "lognormal"])
@pytest.mark.parametrize(("n", "d"), [(60, 2), (500, 1), (1_000, 3), (150, 40)])
def test_one_cloud_is_never_natural(kind, n, d):
    X = getattr(np.random.default_rng(n), kind)(size=(n, d))
    assert choose_k(X, min_share=0).verdict != "natural"


def test_chance_splits_in_more_columns_than_rows_are_not_groups():
    X = np.random.default_rng(0).normal(size=(120, 200))
    X[:, :3] += 10 * np.eye(3)[np.arange(120) % 3]
    choice = choose_k(X, k_max=6)
    assert (choice.k, choice.verdict) == (3, "natural")


def test_a_dent_in_one_cloud_is_not_natural(shared):
    values = pd.read_csv(shared / "customers/CC_GENERAL.csv").iloc[:, 1:].dropna()
    X = fit_scaling(values.to_numpy(), list(values)).transform(values.to_numpy())
    assert choose_k(X, k_max=3).verdict == "constructed"


def test_flat_noise_in_many_columns_is_not_natural():
    X = np.random.default_rng(4_040).random((4_000, 40))
    assert choose_k(X, k_min=10, n_init=2).verdict == "unstable"


@pytest.mark.parametrize("columns", [2, 3])
@pytest.mark.parametrize(("one_time", "order_spread"), [(0.4, 0.7), (0.8, 0.5), (0.7, 0.05)])
def test_the_stripes_of_order_counts_are_not_groups(shop, columns, one_time, order_spread):
    choice = choose_k(shop(1_500, 0, one_time, order_spread)[:, :columns])
    assert choice.verdict == "constructed"
    assert 3 <= choice.k <= 8
    assert np.bincount(choice.fit.labels).min() >= 0.02 * 1_500
    assert "segments survive resampling" in choice.reason


@pytest.mark.parametrize("one_time", [0.85, 0.95])
def test_stripes_are_not_groups_when_clipping_leaves_two_or_three(one_time):
    rng = np.random.default_rng(0)
    orders = rng.geometric(one_time, 600)
    values = np.column_stack([orders * rng.lognormal(3, 0.1, 600), orders])
    X = fit_scaling(values, ["spending", "frequency"]).transform(values)
    assert choose_k(X).verdict != "natural"


def test_groups_that_differ_in_a_whole_number_are_still_groups():
    rng = np.random.default_rng(0)
    orders = np.repeat([1, 5, 20], [500, 200, 100])
    choice = choose_k(np.log([orders * rng.lognormal(4, 0.2, 800), orders]).T)
    assert (choice.k, choice.verdict) == (3, "natural")


def test_a_continuum_gets_the_finest_cut_that_the_table_shows_passing(shop):
    choice = choose_k(shop(1_500))
    table = choice.table.set_index("k")
    useful = table.loc[3:8]
    expected = {
        "size": table.smallest_share >= 0.02,
        "range": table.index.isin(useful.index),
        "elbow": table.index >= choice.picks["elbow"],
        "gap": [not (useful.gap.loc[k + 1 :] > gap + 0.3).any() for k, gap in table.gap.items()],
        "detail": table.index >= 5,
        "silhouette": table.silhouette >= useful.silhouette.max() * 2 / 3,
        "stability": table.stability >= 0.75,
    }
    passes = pd.DataFrame(expected, table.index)
    assert choice.k == passes.index[passes.all(axis=1)].max()
    for k, row in passes.iterrows():
        assert set(table.passed[k].split(", ")) - {"survival"} == set(row.index[row])
        otherwise = "" if k == choice.k else "finer"
        assert table.ruled_out_by[k] == next(iter(row.index[~row]), otherwise)


def test_a_low_silhouette_rules_out_a_stable_cut():
    choice = choose_k(np.random.default_rng(0).random((2_000, 1)))
    rule = choice._rule
    blurred = [replace(e, silhouette=e.silhouette / 2) if e.k > 5 else e for e in rule.candidates]
    other = replace(rule, candidates=blurred)
    assert (choice.k > 5, other.best.k) == (True, 5)
    assert other.ruled_out_by(blurred[choice.k - 1]) == "silhouette"


def test_two_groups_that_are_each_a_continuum_are_cut_finer():
    orders = shops.orders("grocer", 1_000)
    days = (shops.END - orders.order_date).dt.days.groupby(orders.customer_id)
    spending = orders.amount.groupby(orders.customer_id).sum()
    X = np.log([spending, days.size(), days.min() + 8]).T
    choice = choose_k((X - X.mean(axis=0)) / X.std(axis=0))
    passed = choice.table.set_index("k").passed[2].split(", ")
    assert {"groups", "elbow", "gap"} & set(passed) == {"groups"}
    assert (choice.k >= 5, choice.verdict) == (True, "constructed")
    assert "2 groups that are too broad" in choice.reason


def test_a_cut_that_only_just_survives_is_called_loose():
    choice = choose_k(np.random.default_rng(0).normal(size=(1_000, 2)), k_min=3, k_max=3)
    assert choice.verdict == "constructed"
    assert 0.6 <= choice.table.set_index("k").stability[choice.k] < 0.75
    assert "loose borders" in choice.reason


def test_a_cloud_that_any_cut_fits_equally_is_unstable():
    choice = choose_k(np.random.default_rng(0).normal(size=(500, 12)))
    useful = choice.table.set_index("k").stability.loc[3:8]
    assert (choice.k, choice.verdict) == (useful.idxmax(), "unstable")
    assert "least unstable" in choice.reason


@pytest.mark.parametrize("name", ["jain", "spiral", "chainlink", "atom"])
def test_the_reason_says_when_k_means_does_not_suit_the_shape(public_set, name):
    X = public_set(name)
    for choice in (choose_k(X), choose_k(X / X.std(axis=0), k=2)):
        assert choice.verdict != "natural"
        assert "k-means does not suit" in choice.reason


def test_a_group_under_the_least_share_gets_no_segment_and_is_mentioned(groups):
    X, _ = groups([1_000, 1_000, 1_000, 30], apart=12)
    X[-30:] = X[-30:] - X[-30:].mean(axis=0) + X[:1_000].mean(axis=0) - 9
    assert choose_k(X, min_share=0).k == 4
    choice = choose_k(X)
    assert choice.k == 3
    assert "K=4 finds more groups, but one is under 2%" in choice.reason


def test_a_high_least_share_leaves_fewer_segments_and_says_why(shop):
    two, one = (choose_k(shop(500), k_max=5, min_share=share) for share in (0.34, 0.6))
    assert (two.k, one.k) == (2, 1)
    assert "each K from 3 to 8 leaves one under 34%" in two.reason
    assert "every cut leaves a segment under 60%" in one.reason


def test_the_range_is_respected_and_its_edges_are_pointed_out(groups):
    X, _ = groups([100] * 4)
    assert "edge" not in choose_k(X).reason
    assert "upper edge" in choose_k(X, k_max=4).reason
    above = choose_k(X, k_min=9, k_max=9, min_share=0.5)
    assert (above.k, above.runner_up, above.table.k.tolist()) == (9, None, [9])
    assert "the smallest segment is under 50%" in above.reason
    assert "lower edge" in choose_k(X, k_min=4).reason


def test_a_range_that_stops_short_of_the_groups_says_so(public_set):
    assert "higher --k-max" in choose_k(public_set("s2")).reason


def test_a_new_group_is_clearly_better_evidence(groups):
    X, _ = groups([300, 200, 250, 60])
    choice = choose_k(X)
    assert [choice.clearly_better_than(k) for k in (1, 2, 3, 4)] == [True, True, True, False]


def test_groups_are_clearly_better_than_cuts_through_them_or_a_k_out_of_range(groups):
    choice = choose_k(groups([1_500, 1_000, 1_200])[0], k_max=4)
    assert choice.clearly_better_than(4)
    assert choice.clearly_better_than(11)


def test_a_new_group_beside_a_continuum_is_clearly_better_evidence(shop):
    newcomers = np.random.default_rng(0).normal([4, -4, 4], 0.2, (60, 3))
    choice = choose_k(np.vstack([shop(2_000), newcomers]))
    assert np.bincount(choice.fit.labels)[choice.fit.labels[-1]] == 60
    assert choice.clearly_better_than(2)


@pytest.mark.parametrize("seed", range(2))
def test_no_cut_of_a_continuum_is_clearly_better_than_another(shop, seed):
    resample = np.random.default_rng(seed).choice(shop(800)[:, : 2 + seed % 2], 800)
    choice = choose_k(resample)
    assert not any(choice.clearly_better_than(k) for k in range(1, 11))
