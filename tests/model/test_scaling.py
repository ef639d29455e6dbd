import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentry.errors import InputError
from segmentry.model.scaling import FeatureScale, Scaling, fit_scaling, typical_gap

NAMES = ["skewed", "even"]


def customers(seed=0, n=2000):
    random = np.random.default_rng(seed)
    return np.column_stack([random.lognormal(4, 1, n), random.uniform(0, 100, n)])


def test_default_logs_only_the_skewed_feature_and_standardises():
    values = customers()
    scaling = fit_scaling(values, NAMES)
    scaled = scaling.transform(values)
    assert [scale.log_offset for scale in scaling.scales] == [0, None]
    np.testing.assert_allclose(scaled.mean(axis=0), 0, atol=1e-12)
    np.testing.assert_allclose(scaled.std(axis=0), 1)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("zscore", lambda v: (v - v.mean(axis=0)) / v.std(axis=0)),
        ("minmax", lambda v: (v - v.min(axis=0)) / np.ptp(v, axis=0)),
        ("unit", lambda v: v / np.linalg.norm(v, axis=1, keepdims=True)),
        ("none", lambda v: v),
    ],
)
def test_other_methods_do_only_what_they_say(method, expected):
    values = customers()
    scaled = fit_scaling(values, NAMES, method=method).transform(values)
    np.testing.assert_allclose(scaled, expected(values), atol=1e-12)


@given(st.integers(0, 1000), st.sampled_from([1e-200, 1e-6, 1e9, 1e200]))
def test_units_and_row_order_do_not_matter(seed, unit):
    values = customers(seed, 200)
    scaling = fit_scaling(values, NAMES)
    assert fit_scaling(values[::-1], NAMES) == scaling
    rescaled = fit_scaling(values * unit, NAMES).transform(values * unit)
    np.testing.assert_allclose(rescaled, scaling.transform(values), atol=1e-9)


def test_real_units_undo_the_scaling():
    values = customers()
    scaling = fit_scaling(values, NAMES, weights={"Even": 3})
    inside = values[~scaling.clipped(values)]
    np.testing.assert_allclose(scaling.real_units(scaling.transform(inside)), inside)
    assert scaling.transform(values)[:, 1].std() == pytest.approx(3)


@pytest.mark.parametrize("n", [100, 5000])
def test_a_few_enormous_values_are_clipped_and_leave_the_rest_in_place(n):
    values = customers(n=n)
    with_whales = np.vstack([values, np.full((3, 2), 1e12)])
    scaling = fit_scaling(with_whales, NAMES, like=fit_scaling(values, NAMES))
    assert scaling.clipped(with_whales)[-3:].all()
    assert scaling.clipped(values).mean() < 0.02
    assert scaling.transform(with_whales).max() < 4.5


def test_a_constant_column_scales_to_zero():
    values = np.column_stack([np.full(50, 19.99), np.arange(50.0)])
    assert not fit_scaling(values, NAMES).transform(values)[:, 0].any()


def test_missing_values_take_the_median():
    values = np.array([[1.0], [2.0], [9.0], [np.nan]])
    scaled = fit_scaling(values, ["x"], method="none", fill_missing=True).transform(values)
    assert scaled[:, 0].tolist() == [1, 2, 9, 2]


@pytest.mark.parametrize("weights", [{"other": 1}, {"#1": 1}, {"skewed": 0, "even": 0}])
def test_weights_that_do_not_fit_the_features_are_refused(weights):
    with pytest.raises(InputError, match="--weights"):
        fit_scaling(customers(), NAMES, weights=weights)


RECENCY = {"features": ["days"], "meanings": {"recency": "days"}}


@pytest.mark.parametrize("rhythm", [7.0, None])
def test_recency_scales_alike_in_a_shop_whose_rhythm_is_ten_times_slower(rhythm):
    days = np.random.default_rng(0).integers(0, 100, (1000, 1)) * 1.0
    quick = fit_scaling(days, **RECENCY, rhythm=rhythm)
    slow = fit_scaling(10 * days, **RECENCY, rhythm=rhythm and 10 * rhythm)
    assert quick.scales[0].log_offset == (rhythm or np.median(days[days > 0]))
    np.testing.assert_allclose(slow.transform(10 * days), quick.transform(days), atol=1e-9)


@pytest.mark.parametrize("offset", [1.0, None])
def test_a_stored_model_keeps_its_form_of_recency(offset):
    days = np.random.default_rng(0).exponential(50, (1000, 1)).round()
    stored = Scaling((FeatureScale("days", "recency", offset),))
    assert fit_scaling(days, **RECENCY, rhythm=30, like=stored).scales[0].log_offset == offset


def test_the_typical_gap_is_that_of_customers_who_came_back():
    monthly, once, twice_in_a_day = [4, 10, 100], [1, 50, 50], [2, 5, 5]
    history = np.repeat([monthly, once, twice_in_a_day], [10, 100, 100], axis=0).T * 1.0
    assert typical_gap(*history) == 30
    assert typical_gap(*history, window_days=70) == 20
    assert typical_gap(*history[:, 1:]) is None


def test_a_later_run_takes_a_new_log_only_of_a_clearly_skewed_feature():
    random = np.random.default_rng(0)
    stored = fit_scaling(random.normal(100, 1, (5000, 1)), ["x"])
    mild, strong = (random.lognormal(0, sigma, (5000, 1)) for sigma in (0.4, 1))
    assert fit_scaling(mild, ["x"]).scales[0].log_offset == 0
    assert fit_scaling(mild, ["x"], like=stored).scales[0].log_offset is None
    assert fit_scaling(strong, ["x"], like=stored).scales[0].log_offset == 0
