"""The published models, against their reference fits, simulations and `lifetimes`."""

from dataclasses import astuple
from importlib.metadata import distribution

import numpy as np
import pandas as pd
import pytest
from scipy.special import hyp2f1

from segmentry.forecast.gamma_gamma import fit_gamma_gamma
from segmentry.forecast.mbg_nbd import MbgNbd, fit_mbg_nbd
from segmentry.forecast.purchases import Purchases


@pytest.fixture(scope="module")
def cdnow():
    """The sample of 2,357 customers, in weeks, to 1997-09-30."""
    name = "lifetimes/datasets/cdnow_customers_summary_with_transactions.csv"
    rows = pd.read_csv(distribution("lifetimes").locate_file(name))
    return rows.rename(columns={"x": "frequency", "t_x": "recency", "zbar": "monetary_value"})


def simulate(model, age, rng):
    """Each customer's repeats and time of the last, and whether they are still there."""
    rate = rng.gamma(model.r, 1 / model.alpha, len(age))
    most = rng.geometric(np.maximum(rng.beta(model.a, model.b, len(age)), 1e-9)) - 1
    possible = rng.poisson(rate * age)
    repeats = np.minimum(possible, most)
    active = age * rng.beta(np.maximum(repeats, 1), possible - repeats + 1) * (repeats > 0)
    return repeats, active, possible < most


def test_mbg_nbd_gives_the_reference_fit(cdnow):
    model = fit_mbg_nbd(*(cdnow[name].to_numpy() for name in ("frequency", "recency", "T")))
    assert astuple(model) == pytest.approx((0.525, 6.183, 0.891, 1.614), abs=6e-4)


def test_gamma_gamma_gives_the_reference_fit(cdnow):
    repeats = cdnow.frequency.to_numpy()
    model = fit_gamma_gamma(repeats, repeats * cdnow.monetary_value.to_numpy())
    assert astuple(model) == pytest.approx((6.25, 3.74, 15.44), abs=0.01)


@pytest.mark.parametrize("truth", [MbgNbd(0.6, 40, 0.8, 2.5), MbgNbd(2.5, 30, 1.5, 14)])
def test_mbg_nbd_recovers_a_simulated_shop_and_who_has_left(truth):
    rng = np.random.default_rng(0)
    age = rng.uniform(100, 700, 30_000)
    repeats, active, is_alive = simulate(truth, age, rng)
    model = fit_mbg_nbd(repeats, active, age)
    assert astuple(model) == pytest.approx(astuple(truth), rel=0.08)
    assert model.alive(repeats, active, age).mean() == pytest.approx(is_alive.mean(), abs=0.01)


def test_gamma_gamma_recovers_a_simulated_shop():
    rng = np.random.default_rng(0)
    purchases = rng.geometric(0.25, 30_000)
    spent = rng.gamma(4 * purchases, 1 / rng.gamma(3, 1 / 25, len(purchases)))
    assert astuple(fit_gamma_gamma(purchases, spent)) == pytest.approx((4, 3, 25), rel=0.08)


def test_expected_purchases_are_those_of_the_closed_form(cdnow):
    r, alpha, a, b = astuple(model := MbgNbd(0.525, 6.183, 0.891, 1.614))
    x, age, horizon = cdnow.frequency.to_numpy(), cdnow["T"].to_numpy(), 39
    z = horizon / (alpha + age + horizon)
    series = hyp2f1(r + x, b + x + 1, a + b + x, z) * (1 - z) ** (r + x)
    closed = (a + b + x) / (a - 1) * (1 - series)
    assert model.purchases_if_alive(x, age, horizon) == pytest.approx(closed, rel=1e-4)


def test_a_shop_that_nobody_leaves_is_fitted_as_one():
    rng = np.random.default_rng(0)
    age = np.full(3000, 700.0)
    repeats, active, _ = simulate(MbgNbd(2, 8, 1e-6, 1e3), age, rng)
    model = fit_mbg_nbd(repeats, active, age)
    expected = model.alive(repeats, active, age) * model.purchases_if_alive(repeats, age, 90)
    assert expected.mean() == pytest.approx(90 * 2 / 8, rel=0.03)


def test_histories_are_what_pandas_makes_of_the_days_up_to_the_cut():
    rng = np.random.default_rng(0)
    customer, day = rng.integers(0, 60, 500), rng.integers(0, 90, 500)
    amount = rng.choice([-20.0, 0, 20, 35.5], 500, p=[0.15, 0.05, 0.4, 0.4])
    weights = rng.random((40, 2))
    found = Purchases.from_orders(customer, day, amount).histories(70, weights)

    rows = pd.DataFrame({"who": customer, "day": day, "net": amount, "orders": amount > 0})
    days = rows[rows.day <= 70].groupby(["who", "day"], as_index=False).sum()
    bought = days[(days.orders > 0) & (days.net != 0)]
    each, gaps = bought.groupby("who"), np.log(bought.groupby("who").day.diff())
    weight = np.r_[weights[:, 1], np.zeros(40)][70 - bought.day] * gaps.notna()
    assert found.rows.tolist() == list(each.groups)
    for ours, plain in [
        (found.repeats, each.size() - 1),
        (found.orders, each.orders.sum()),
        (found.first, each.day.min()),
        (found.last, each.day.max()),
        (found.spent, days.groupby("who").net.sum().clip(0)[found.rows]),
        (found.squared_log_gaps, (gaps**2).groupby(bought.who).sum()),
        (found.weighted_repeats[1], weight.groupby(bought.who).sum()),
    ]:
        assert ours == pytest.approx(plain.to_numpy())
