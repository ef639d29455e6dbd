"""The whole forecast, from arrays. benchmarks/forecast_accuracy.py measures it at length."""

import numpy as np
import pandas as pd
import pytest
import shops
from forecast_shops import with_campaign, with_yearly_plans
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from segmentry.forecast import fitting, forecaster
from segmentry.forecast.backtest import Trust, auc, judge
from segmentry.forecast.fitting import fit_forecast
from segmentry.forecast.forecaster import Forecaster
from segmentry.forecast.purchases import Purchases

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def figures(forecast):
    return np.array(list(vars(forecast).values()))


def total_error(backtest):
    return backtest.forecast.expected_spending.sum() / backtest.outcome.spending.sum() - 1


def test_a_check_is_the_forecast_of_a_run_that_never_saw_the_later_orders(purchases_of):
    orders = shops.orders("retail", customers=600)
    refunds = orders[::7].assign(order_date=lambda o: o.order_date + np.timedelta64(20, "D"))
    refunds = refunds[refunds.order_date <= shops.END]
    orders = pd.concat([orders, refunds.assign(amount=-refunds.amount)])
    purchases, end = purchases_of(orders)
    check = fit_forecast(purchases, end, 90).backtests[0]

    earlier, cut = purchases_of(orders[orders.order_date <= np.datetime64(end - 90, "D")])
    then = fit_forecast(earlier, cut, 90).forecaster.predict(earlier, cut)
    assert cut == check.histories.cut
    assert np.array_equal(figures(then)[:, then.buy_probability > 0], figures(check.forecast))


def test_neither_row_order_nor_threads_nor_blocks_change_a_digit(purchases_of, monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_SIZE", 12_000)
    orders = shops.orders("retail", customers=13_000, days=400)

    def forecast(rows, threads):
        purchases, end = purchases_of(rows)
        with threadpool_limits(threads):
            return figures(fit_forecast(purchases, end, 180).forecaster.predict(purchases, end))

    first = forecast(orders, 1)
    monkeypatch.setattr(forecaster, "_BLOCK", 1001)
    for module in (fitting, forecaster):
        monkeypatch.setattr(module, "parallel_map", lambda work, items: list(map(work, items)))
    assert np.array_equal(first, forecast(orders.sample(frac=1, random_state=0), 2))


def test_last_years_season_is_expected_again(purchases_of):
    purchases, end = purchases_of(shops.orders("seasonal", days=1000))
    checks = fit_forecast(purchases, end, 90).backtests
    assert checks[0].outcome.spending.sum() > 2 * checks[0].last_period.spending.sum()
    assert max(abs(total_error(check)) for check in checks) < 0.25


def test_a_missing_month_is_neither_a_season_nor_everyone_leaving(purchases_of):
    orders = shops.orders("no_dropout", customers=1000, days=900)
    ago = (shops.END - orders.order_date).dt.days
    purchases, end = purchases_of(orders[~ago.between(100, 135) & ~ago.between(390, 425)])
    assert abs(total_error(fit_forecast(purchases, end, 90).backtests[0])) < 0.2


def test_an_as_of_date_long_after_the_export_is_not_checked_against_nothing(purchases_of):
    purchases, end = purchases_of(shops.orders("retail", customers=600))
    checks = fit_forecast(purchases, end + 200, 90).backtests
    assert [check.histories.cut for check in checks] == [end - 90 * n for n in (1, 2, 3, 4)]


def test_orders_dated_by_the_month_are_not_taken_for_closures(purchases_of):
    orders = shops.orders("retail", customers=1500)
    orders["order_date"] = orders.order_date.dt.to_period("M").dt.to_timestamp()
    purchases, end = purchases_of(orders)
    assert abs(total_error(fit_forecast(purchases, end + 3, 90).backtests[0])) < 0.2


def test_a_missed_renewal_is_seen_and_a_cheap_trial_is_not_the_price(purchases_of):
    orders = shops.orders("subscriptions", customers=1000)
    orders["amount"] = orders.amount.where(orders.customer_id.duplicated(), 1)
    purchases, end = purchases_of(orders)
    check = fit_forecast(purchases, end, 90).backtests[0]
    silence, chance = check.histories.cut - check.histories.last, check.forecast.buy_probability
    assert chance[silence > 42].max() < 0.1
    assert chance[silence < 28].min() > 0.6
    assert abs(total_error(check)) < 0.08


@pytest.mark.parametrize("days", [340, 545, 900], ids="{} days".format)
def test_yearly_payers_are_neither_expected_nor_at_risk_until_they_are_due(purchases_of, days):
    purchases, end = purchases_of(with_yearly_plans(shops.orders("subscriptions", 1500, days)))
    check = fit_forecast(purchases, end, 90).backtests[0]
    histories, forecast = check.histories, check.forecast
    is_not_due = (histories.first_spent > 90) & (histories.cut - histories.last < 180)
    paid = histories.first_spent[is_not_due].sum()
    assert forecast.expected_spending[is_not_due].sum() < 0.1 * paid
    assert forecast.revenue_at_risk[is_not_due].sum() < 0.02 * paid
    assert abs(total_error(check)) < 0.15


@pytest.fixture
def total(purchases_of):
    """The spending that is expected at the end of July."""

    def expected(orders):
        purchases, end = purchases_of(orders[orders.order_date < "2025-08"])
        forecast = fit_forecast(purchases, end, 90).forecaster.predict(purchases, end)
        return forecast.expected_spending.sum()

    return expected


@pytest.mark.parametrize("kind", ["no_dropout", "seasonal"])
def test_a_campaigns_month_is_not_the_shops_new_level(total, kind):
    orders = shops.orders(kind, days=1000)
    assert total(with_campaign(orders, "2025-07")) < 1.25 * total(orders)


def test_six_weeks_of_fewer_orders_lower_the_total(total):
    orders = shops.orders("no_dropout", days=1000)
    fewer = orders[(orders.order_date < "2025-06-20") | (orders.order_id % 3 > 0)]
    assert total(fewer) < 0.8 * total(orders)


def test_the_correction_learns_what_the_model_cannot_know(purchases_of):
    """Here large spenders stay, and the model takes amounts and leaving to be unrelated."""
    loyal, fleeting = shops.orders("no_dropout", 700), shops.orders("retail", 1500)
    loyal = loyal.assign(customer_id=-loyal.customer_id, amount=loyal.amount * 8)
    purchases, end = purchases_of(pd.concat([loyal, fleeting]))
    fitted = fit_forecast(purchases, end - 90, 90)
    histories = fit_forecast(purchases, end, 90).backtests[0].histories
    bought = purchases.totals(histories.rows, end - 90, 90).days > 0
    plain = fitted.forecaster.model.expect(histories, 90)
    corrected = fitted.forecaster.correction.chance(plain)
    assert np.mean((corrected - bought) ** 2) < 0.98 * np.mean((plain.chance - bought) ** 2)


def test_revenue_is_at_risk_from_regulars_who_went_quiet_and_not_from_those_long_gone(purchases_of):
    orders = shops.orders("grocer", customers=300)
    ago = (shops.END - orders.order_date).dt.days
    is_active = orders.customer_id.isin(orders.customer_id[ago < 7])
    largest = orders[is_active].groupby("customer_id").amount.sum().nlargest(4)
    quiet, fading, gone, steady = largest.index
    is_lost = ago < orders.customer_id.map({quiet: 60, fading: 180, gone: 300})
    purchases, end = purchases_of(orders[~is_lost])
    forecast = fit_forecast(purchases, end, 90).forecaster.predict(purchases, end)

    at_risk = dict(enumerate(forecast.revenue_at_risk, start=orders.customer_id.min()))
    usual = orders[(orders.customer_id == quiet) & (ago < 360)].amount.sum() / 4
    assert max(at_risk, key=at_risk.get) == quiet
    assert at_risk[quiet] == pytest.approx(usual, rel=0.25)
    earlier = orders[(orders.customer_id == fading) & ago.between(180, 360)].amount.sum() / 2
    assert 0.1 * earlier < at_risk[fading] < 0.6 * earlier
    assert at_risk[gone] == 0
    assert at_risk[steady] < 0.15 * usual


@pytest.mark.parametrize(
    ("orders", "trust"),
    [
        (lambda: shops.orders("retail", 600), Trust.RANKED),
        (lambda: shops.orders("grocer", 200), Trust.RANKED),
        (lambda: shops.orders("retail", 600, days=150), Trust.TOO_SHORT),
        (lambda: shops.orders("one_off", 40), Trust.TOO_FEW),
        (
            lambda: shops.orders("retail", 1500).assign(
                customer_id=lambda o: np.random.default_rng(0).integers(0, 800, len(o))
            ),
            Trust.ALIKE,
        ),
    ],
)
def test_customers_are_ranked_only_where_the_check_tells_them_apart(purchases_of, orders, trust):
    assert judge(fit_forecast(*purchases_of(orders()), 90).backtests).trust is trust


def test_auc_counts_a_tie_as_half():
    assert auc(np.array([1.0, 2, 2, 3]), np.array([False, False, True, True])) == 3.5 / 4


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 12),
            st.sampled_from([-20_000, 0, 1, 2, 30, 60, 300, 399, 400]) | st.integers(0, 400),
            st.sampled_from([-1e6, -9.99, 0, 1e-6, 9.99, 1e12]),
        ),
        min_size=1,
        max_size=60,
    ),
    st.sampled_from([1, 90, 1000]),
)
def test_any_orders_give_finite_figures_that_agree_and_can_be_stored(rows, horizon):
    customer, day, amount = map(np.array, zip(*rows, strict=True))
    purchases = Purchases.from_orders(customer, day, amount.astype(float))
    fitted = fit_forecast(purchases, 400, horizon)
    judge(fitted.backtests)
    forecast = fitted.forecaster.predict(purchases, 400)
    assert np.isfinite(figures(forecast)).all()
    assert (figures(forecast) >= 0).all()
    assert (forecast.buy_probability <= np.minimum(forecast.expected_orders + 1e-12, 1)).all()
    assert Forecaster.from_json(fitted.forecaster.to_json()) == fitted.forecaster
