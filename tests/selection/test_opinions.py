import multiprocessing

import numpy as np
import pytest
from sklearn.datasets import make_moons

from segmentry.cluster.search import sweep
from segmentry.errors import InputError
from segmentry.selection.opinions import second_opinions


def test_all_methods_agree_on_separated_groups(groups):
    X, labels = groups([100, 60, 140], apart=12)
    opinions = second_opinions(X * 1e-6, labels, 3, every=True)
    assert [o.method for o in opinions] == ["Gaussian mixture", "Ward", "HDBSCAN", "Spectral"]
    assert [(o.clusters, o.agreement) for o in opinions] == [(3, 1)] * 4


def test_methods_that_follow_shapes_disagree_on_moons():
    X, truth = make_moons(400, noise=0.04, random_state=0)
    for opinion in second_opinions(X, sweep(X, [2])[2].labels, 2, every=True)[2:]:
        assert opinion.agreement < 0.4
        assert len(set(zip(opinion.labels, truth, strict=True))) == 2


def test_opinions_do_not_depend_on_row_order(shop):
    X = shop(300)
    labels, order = sweep(X, [4])[4].labels, np.random.default_rng(0).permutation(300)
    one, other = second_opinions(X, labels, 4), second_opinions(X[order], labels[order], 4)
    assert len(one) == 3
    for a, b in zip(one, other, strict=True):
        assert (a.labels[order] == b.labels).all()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_opinions_are_given_in_a_forked_child_too(groups):
    X, labels = groups([300, 300], d=20)
    here = second_opinions(X, labels, 2, every=True)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        there = pool.apply_async(second_opinions, (X, labels, 2), {"every": True}).get(60)
    assert [o.agreement for o in there] == [o.agreement for o in here]


def test_there_is_no_opinion_on_one_segment_or_a_handful_of_rows(shop):
    assert second_opinions(shop(50), np.zeros(50), 1) == []
    assert second_opinions(shop(50)[:4], [0, 0, 1, 1], 2) == []


def test_a_sample_too_large_for_quadratic_methods_is_refused(shop):
    with pytest.raises(InputError, match="at most 5,000 rows"):
        second_opinions(shop(5_001), np.arange(5_001) % 2, 2)
