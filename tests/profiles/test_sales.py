"""The mix and the cohorts equal a plain computation in pandas."""

import sqlite3
from contextlib import closing

import four_tables
import numpy as np
import pandas as pd
import pytest
import shops
from hypothesis import given
from hypothesis import strategies as st

from segmentry import segment
from segmentry.profiles.mix import MOST_VALUES
from segmentry.profiles.ranges import number_ranges

QUICK = {"k": 3, "k_max": 3, "restarts": 1, "horizon": 0}


def assert_mix(result, lines, column):
    """`lines` has customer_id, amount and the column."""
    members = result.customers[["customer_id", "segment_id", "market"]].fillna({"market": ""})
    members = members.astype({"customer_id": str})
    lines = lines.merge(members).assign(value=lambda own: own[column].astype(str))
    stored = result.table("segment_mix").query("column_name == @column").fillna({"market": ""})
    assert len(stored)
    for market, own in lines.groupby("market"):
        found = stored[stored.market == market].set_index(["segment_id", "value"])
        named = set(found.index.get_level_values("value")) - {"(other)"}
        assert len(named) == min(own.value.nunique(), MOST_VALUES)
        own = own.assign(value=own.value.where(own.value.isin(named), "(other)"))
        revenue = own.groupby(["segment_id", "value"]).amount.sum().round(6)
        totals = own.groupby("segment_id").amount.sum().round(6)
        share = revenue / totals.where(totals > 0)
        buyers = own[own.amount > 0].groupby(["segment_id", "value"]).customer_id.nunique()
        overall = own.groupby("value").amount.sum().round(6) / own.amount.sum()
        expected = pd.DataFrame(
            {
                "revenue": revenue,
                "revenue_share": share,
                "buyer_share": buyers
                / members[members.market == market].groupby("segment_id").size(),
                "lift": share.div(overall.where(overall > 0), level="value"),
            }
        ).fillna({"buyer_share": 0})
        expected = expected[(expected.revenue != 0) | (expected.buyer_share > 0)]
        assert set(found.index) == set(expected.index)
        np.testing.assert_allclose(found.loc[expected.index, expected.columns], expected, atol=1e-6)


def assert_cohorts(result, orders):
    """`orders` has customer_id, date, amount and is_purchase."""
    orders = orders.assign(month=orders.date.dt.year * 12 + orders.date.dt.month - 1)
    first = orders[orders.is_purchase].groupby("customer_id").month.min().rename("first")
    orders = orders.join(first, on="customer_id", how="inner")
    orders["age"] = (orders.month - orders["first"]).clip(lower=0)
    found = result.table("cohorts")
    found["first"] = found.cohort.dt.year * 12 + found.cohort.dt.month - 1
    found = found.groupby(["first", "age"])[["customers", "buyers", "revenue"]].sum()
    buyers = orders[orders.is_purchase].groupby(["first", "age"]).customer_id.nunique()
    revenue = orders.groupby(["first", "age"]).amount.sum()
    assert set(revenue.index) <= set(found.index)
    assert found.buyers.tolist() == buyers.reindex(found.index, fill_value=0).tolist()
    np.testing.assert_allclose(found.revenue, revenue.reindex(found.index, fill_value=0), atol=1e-6)
    assert (
        found.customers.tolist() == first.value_counts()[found.index.get_level_values(0)].tolist()
    )


@pytest.fixture(scope="module")
def lines(demo_orders):
    """The demo shop without refunds, so that every order is a purchase."""
    frame = pd.read_parquet(demo_orders).query("amount > 0").dropna(subset="customer_id")
    return frame.rename(columns={"order_date": "date"})


def test_superstore(shared):
    path = shared / "transactions" / "superstore.csv"
    result = segment(path, describe_by="Discount,Profit,Segment", **QUICK)
    lines = pd.read_csv(path, parse_dates=["Order Date"]).rename(
        columns={"Customer ID": "customer_id", "Order Date": "date", "Sales": "amount"}
    )
    assert_mix(result, lines, "Category")
    assert_mix(result, lines.assign(Discount=lines.Discount.map("{:g}".format)), "Discount")
    assert_cohorts(result, lines.assign(is_purchase=True))
    values = result.table("segment_mix").groupby("column_name").value.nunique()
    assert values.to_dict() == {"Category": 3, "Discount": 12, "Profit": 5}


def test_online_retail_by_its_products(shared):
    lines = pd.read_parquet(shared / "transactions" / "online_retail.parquet")
    lines = lines[lines.CustomerID % 8 == 0]
    lines = lines.assign(Description=lines.Description.str.strip())
    result = segment(lines, **QUICK)
    ids = lines.CustomerID.astype(int).astype(str)
    assert_mix(
        result,
        lines.assign(customer_id=ids, amount=lines.Quantity * lines.UnitPrice),
        "Description",
    )


def test_chinook_by_genre(shared):
    path = shared / "transactions" / "chinook.sqlite"
    query = """
        select CustomerId as customer_id, InvoiceId as order_id, InvoiceDate as date,
            InvoiceLine.UnitPrice * Quantity as amount, Genre.Name as Genre
        from Invoice join InvoiceLine using (InvoiceId) join Track using (TrackId)
        join Genre using (GenreId)"""
    result = segment(path, **QUICK)
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as connection:
        lines = pd.read_sql(query, connection, parse_dates="date").astype({"customer_id": str})
    assert_mix(result, lines, "Genre")
    assert_cohorts(result, lines.assign(is_purchase=True))


def test_a_shop_in_four_tables(tmp_path):
    tables = four_tables.tables(shops.orders("retail", 300))
    for name, table in tables.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    joined = [tmp_path / f"{name}.csv" for name in ("order_lines", "products", "customers")]
    result = segment(tmp_path / "orders.csv", join=joined, **QUICK)
    lines = tables["orders"].merge(tables["order_lines"]).merge(tables["products"])
    lines = lines.astype({"customer_id": str}).assign(
        amount=lines.line_total, date=lines.order_date
    )
    assert_mix(result, lines, "category")
    assert_cohorts(result, lines.assign(is_purchase=lines.amount > 0))


def test_the_mix_follows_the_window_and_the_cohorts_only_the_as_of_date(lines):
    result = segment(lines, as_of="2025-09-20", window_days=200, per="country", **QUICK)
    seen = lines[lines.date < "2025-09-21"]
    assert_mix(
        result, seen[seen.date >= pd.Timestamp("2025-09-21") - pd.Timedelta(days=200)], "category"
    )
    assert_cohorts(result, seen.assign(is_purchase=True))
    cohorts = result.table("cohorts")
    months = cohorts.cohort.dt.to_period("M") + cohorts.age
    assert (cohorts.is_unfinished == (months == "2025-09")).all()
    assert (
        cohorts.is_first == (cohorts.cohort.dt.to_period("M") == lines.date.min().to_period("M"))
    ).all()


def test_a_purchase_that_was_refunded_starts_no_cohort_and_loses_no_money(lines):
    days = pd.to_datetime(["2025-01-10", "2025-02-10", "2025-03-10"])
    own = pd.DataFrame({"order_id": ["x", "y", "z"], "date": days, "amount": [80.0, 5.0, -80.0]})
    orders = pd.concat(
        [
            lines.assign(is_purchase=True),
            own.assign(customer_id="X", is_purchase=[False, True, False]),
        ]
    )
    result = segment(orders[["customer_id", "order_id", "date", "amount"]], **QUICK)
    assert_cohorts(result, orders)
    cohorts = result.table("cohorts")
    assert cohorts.revenue.sum() == pytest.approx(result.segments.revenue.sum())
    assert not cohorts.is_unfinished.any()
    assert result.table("segment_mix").empty


def test_a_corrected_category_is_a_new_run(lines, tmp_path):
    segment(lines, out=tmp_path, **QUICK)
    corrected = lines.replace({"category": {"Gifts": "Toys"}})
    assert "Toys" in set(segment(corrected, out=tmp_path, **QUICK).table("segment_mix").value)


def test_the_error_of_a_lift_is_that_of_resampling_customers(lines):
    result = segment(lines, **QUICK)
    money = lines.pivot_table("amount", "customer_id", "category", "sum", fill_value=0)
    is_member = (result.customers.set_index("customer_id").segment_id[money.index] == 2).to_numpy()
    weights = np.random.default_rng(0).poisson(size=(1000, len(money)))
    own, everyone = (weights * is_member) @ money.to_numpy(), weights @ money.to_numpy()
    lifts = (own / own.sum(1, keepdims=True)) / (everyone / everyone.sum(1, keepdims=True))
    stored = result.table("segment_mix").query("segment_id == 2").set_index("value")
    np.testing.assert_allclose(stored.lift_se[money.columns], lifts.std(axis=0), rtol=0.25)


def test_a_number_that_most_lines_have_is_a_range_of_its_own():
    ranges = number_ranges(np.arange(41.0), np.array([900] + [1] * 40))
    assert ranges.labels == [
        "0",
        "over 0 to under 10",
        "10 to under 20",
        "20 to under 30",
        "30 or more",
    ]


@given(st.dictionaries(st.floats(-1e9, 1e9, width=32), st.sampled_from([1, 2, 500]), min_size=13))
def test_any_numbers_get_several_ranges_in_order(counts):
    numbers = np.array(sorted(counts))
    ranges = number_ranges(numbers, np.array([counts[number] for number in numbers]))
    assert 2 <= len(set(ranges.labels)) == len(ranges.labels) <= 7
    assert (np.diff(ranges.places) >= 0).all()
