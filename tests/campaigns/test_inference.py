"""The draw is fair, and the interval holds its level on skewed spending."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentry.campaigns.holdout import draw_holdout, generator_for
from segmentry.campaigns.inference import estimates, holdout_sums


@given(st.lists(st.integers(1, 300), min_size=1, max_size=8), st.floats(0, 0.99), st.integers(0))
def test_the_holdout_is_exact_in_size_and_within_one_in_each_segment(sizes, share, seed):
    sizes = np.array(sizes)
    is_holdout = draw_holdout(sizes, share, np.random.default_rng(seed))
    assert is_holdout.sum() == round(sizes.sum() * share)
    counts = np.add.reduceat(is_holdout, np.cumsum(sizes) - sizes)
    assert np.all(np.abs(counts - sizes * is_holdout.mean()) < 1)


def test_everyone_has_the_same_chance_and_campaigns_are_independent():
    sizes = np.array([7, 18, 25])
    draws = np.array([draw_holdout(sizes, 0.4, generator_for(f"c{i}")) for i in range(3000)])
    assert draws.mean(axis=0) == pytest.approx(0.4, abs=0.035)
    assert (draws[1:] & draws[:-1]).mean() == pytest.approx(0.4**2, abs=0.005)
    assert np.array_equal(draws[0], draw_holdout(sizes, 0.4, generator_for("c0")))


def test_every_tenth_of_expected_spending_gives_its_share():
    is_holdout = draw_holdout(np.array([2000]), 0.1, generator_for("spring"))
    assert set(is_holdout.reshape(10, -1).sum(axis=1)) <= {19, 20, 21}


def test_intervals_cover_the_truth_on_skewed_spending_and_the_forecast_narrows_them():
    random = np.random.default_rng(1)
    expected = np.sort(random.lognormal(3, 1.5, 400))
    spent = random.poisson(expected / 30) * random.gamma(4, 7.5, 400)
    covered, widths = [], []
    for _ in range(600):
        is_holdout = draw_holdout(np.array([400]), 0.1, random)
        outcomes = np.column_stack([spent, spent + 25 * ~is_holdout])
        none, some = estimates([holdout_sums(outcomes, expected, is_holdout, random)])
        assert some.value - none.value == pytest.approx(25)
        covered.append([none.low <= 0 <= none.high, some.low <= 25 <= some.high])
        widths.append(none.high - none.low)
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.02)
    assert np.mean(widths) < 0.5 * 3.92 * spent.std() * np.sqrt(1 / 40 + 1 / 360)


def test_groups_with_too_few_ways_to_split_get_no_finite_interval():
    is_holdout, random = np.arange(6) == 2, np.random.default_rng(0)
    (found,) = estimates([holdout_sums(np.arange(6.0) ** 2, np.zeros(6), is_holdout, random)])
    assert (found.low, found.high) == (-np.inf, np.inf)
