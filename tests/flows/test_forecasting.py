"""The forecast as runs store it, and as `score` and `export` give it."""

import numpy as np
import pandas as pd
import pytest
import shops

import segmentry
from segmentry.errors import InputError
from segmentry.flows.narration import findings
from segmentry.flows.steps import read_customers
from segmentry.settings.job import resolve_job

FIGURES = ["buy_probability", "expected_orders", "expected_spending", "revenue_at_risk"]


@pytest.fixture(scope="module")
def orders():
    made = shops.orders("retail", customers=800)
    country = np.where(made.customer_id % 100 == 0, "Malta", "Spain")
    return made.assign(country=np.where(made.customer_id % 3 == 1, "Italy", country))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("forecast")


@pytest.fixture(scope="module")
def result(orders, folder):
    return segmentry.segment(orders, k=4, keep="country", out=folder)


def test_the_stored_sums_are_the_customers_own(result):
    customers, (total,) = result.customers, result.table("forecasts").itertuples()
    sums = result.table("segment_forecasts").set_index("segment_id").sort_index()
    stored = sums[["expected_buyers", *FIGURES[1:]]].to_numpy()
    assert stored == pytest.approx(customers.groupby("segment_id")[FIGURES].sum().to_numpy())
    assert total.expected_spending == pytest.approx(customers.expected_spending.sum())
    assert total.spending_low < total.expected_spending < total.spending_high
    assert (total.horizon, total.trust) == (90, "ranked")


def test_a_backtest_holds_the_forecast_of_that_day_and_what_followed(orders, result):
    checks = result.table("backtests")
    cut = checks.cut.max()
    assert (cut, checks.cut.nunique()) == (shops.END - pd.Timedelta(days=90), 4)
    before, after = orders[orders.order_date <= cut], orders[orders.order_date > cut]
    then = segmentry.segment(before, k=4, as_of=cut.date()).customers
    then["spent"] = then.customer_id.map(after.groupby("customer_id").amount.sum()).fillna(0)
    then["segment_id"] = result.predict(then)

    latest = checks[checks.cut == cut]
    by_segment = latest.dropna(subset="segment_id").sort_values("segment_id")
    plain = then.groupby("segment_id")[["expected_spending", "spent"]].sum().to_numpy()
    assert by_segment[["expected_spending", "actual_spending"]].to_numpy() == pytest.approx(plain)
    (first,) = latest[latest.tenth == 1].itertuples()
    top = then.nlargest(first.customers, "expected_spending")
    recent = before[before.order_date > cut - pd.Timedelta(days=90)]
    assert first.actual_buyers == (top.spent > 0).sum()
    assert first.last_period_orders == recent.customer_id.isin(top.customer_id).sum()


def test_the_horizon_changes_no_segment_and_the_window_no_forecast(orders, result):
    without = segmentry.segment(orders, k=4, horizon=0)
    assert without.customers.segment_id.equals(result.customers.segment_id)
    assert "expected_spending" not in without.customers
    assert without.table("forecasts").empty
    windowed = segmentry.segment(orders.sample(frac=1, random_state=0), k=4, window_days=100)
    assert windowed.customers[FIGURES].equals(result.customers[FIGURES])


def test_a_few_customers_score_as_they_do_among_all(orders, result, folder):
    few = orders[orders.customer_id % 40 == 3]
    scores = segmentry.score(few, out=folder).astype({"customer_id": int})
    stored = result.customers.set_index("customer_id").loc[scores.customer_id]
    assert np.array_equal(scores[FIGURES], stored[FIGURES])
    assert segmentry.score(orders[:1], out=folder).buy_probability.between(0, 0.1).tolist() == [
        True
    ]
    later = segmentry.score(few, out=folder, as_of="2026-06-30")
    assert (later.buy_probability < scores.buy_probability).all()


def test_the_slipping_are_valuable_ranked_and_exported(result, folder, cli):
    cli("export", "--slipping", "--to", "list.csv", "--out", folder)
    listed, customers = pd.read_csv("list.csv"), result.customers
    usual = customers.expected_spending + customers.revenue_at_risk
    plain = customers[(usual >= usual.quantile(0.75)) & (customers.revenue_at_risk > usual / 3)]
    ranked = plain.sort_values("revenue_at_risk", ascending=False).customer_id.tolist()
    assert listed.customer_id.tolist() == result.slipping.customer_id.tolist() == ranked
    assert listed.risk_rank.tolist() == list(range(1, len(listed) + 1))
    assert len(listed) == result.table("forecasts").slipping_customers[0] > 5
    assert "country" in listed
    assert "confidence" not in listed


def test_each_market_has_its_own_forecast_and_a_tiny_one_no_ranking(orders, tmp_path):
    markets = segmentry.segment(orders, k=3, per="country", out=tmp_path)
    italy = segmentry.segment(orders[orders.country == "Italy"], k=3, as_of=shops.END.date())
    customers = markets.customers
    assert np.array_equal(customers[customers.market == "Italy"][FIGURES], italy.customers[FIGURES])
    assert (customers[FIGURES] >= 0).all(axis=None)
    assert set(markets.slipping.market) == {"Italy", "Spain"}
    with pytest.raises(InputError, match="No customers are ranked, because too few"):
        segmentry.export(tmp_path / "x.csv", slipping=True, market="malta", out=tmp_path)


def test_a_backfill_forecasts_on_each_day_and_undo_brings_the_earlier_one_back(orders, tmp_path):
    segmentry.backfill(orders, every="year", k=3, out=tmp_path)
    stored = segmentry.query(
        "select expected_spending from forecasts order by run_id", out=tmp_path
    )
    segmentry.undo(out=tmp_path)
    current = segmentry.query("from current_customers", out=tmp_path).expected_spending.sum()
    assert len(stored) == 2
    assert current == pytest.approx(stored.expected_spending[0])


def test_the_roster_carries_each_customers_orders_sorted(orders, tmp_path):
    orders = orders.assign(order_date=orders.order_date.dt.floor("30D"))  # Many share a day.
    orders.to_parquet(tmp_path / "orders.parquet")
    job = resolve_job(tmp_path / "orders.parquet", None, None, {})
    roster = read_customers(job).roster
    plain = orders.sort_values(["customer_id", "order_date", "amount"])
    assert roster["orders"].combine_chunks().flatten().field("amount").to_pylist() == pytest.approx(
        plain.amount.tolist()
    )


def test_undated_orders_have_no_forecast_and_say_so(orders):
    undated = segmentry.segment(orders.drop(columns="order_date"), k=3)
    assert "buy_probability" not in undated.customers
    assert "There is no forecast" in " ".join(findings(undated.summary))
    with pytest.raises(InputError, match="has no forecast"):
        _ = undated.slipping


def test_a_released_folder_gets_its_forecast_with_the_next_run(released, cli, ask):
    assert "has no forecast" in cli(
        "export", "--slipping", "--to", "-", "--out", "monthly", status=2
    )
    assert "expected_spending" not in cli("score", "december.csv", "--out", "monthly")
    summary = cli("run", "december.csv", "--out", "monthly", "--json")
    ((spending,),) = ask("select sum(expected_spending) from current_customers", "monthly")
    assert summary["forecasts"][0]["expected_spending"] == pytest.approx(spending)
