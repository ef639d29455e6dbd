"""A result joins the caller's own orders, in SQL and in pandas."""

import pickle

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import shops

from segmentry import InputError, score, segment

ORDERS = shops.orders("retail", customers=150)
SPENT = "select customer_id, sum(amount)::double as spent from orders group by 1 order by 1"


def test_a_query_sees_the_orders_of_any_date_wherever_the_process_has_gone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ORDERS.to_csv("orders.csv", index=False)
    options = {
        "k": 2,
        "horizon": 0,
        "where": "amount > 20",
        "as_of": "2025-06-30",
        "window_days": 200,
    }
    result = segment("orders.csv", out="out", **options)
    monkeypatch.chdir(tmp_path / "out")
    expected = ORDERS.query("amount > 20").groupby("customer_id").amount.sum()
    found = result.query(SPENT)
    assert found.customer_id.tolist() == expected.index.astype(str).tolist()
    assert found.spent.tolist() == pytest.approx(expected.tolist())
    with pytest.raises(InputError, match="pickled"):
        pickle.loads(pickle.dumps(result)).query(SPENT)


@pytest.mark.parametrize(
    "as_source",
    [
        lambda frame: frame,
        lambda frame: frame.assign(customer_id=frame.customer_id.where(frame.index > 3)),
        lambda frame: frame.set_index("customer_id"),
        lambda frame: pl.from_pandas(frame).lazy(),
        pa.table,
    ],
    ids=["integers", "floats with guests", "index", "polars", "arrow"],
)
def test_numeric_ids_come_back_as_integers_and_are_stored_as_text(as_source):
    result = segment(as_source(ORDERS), k=2, horizon=0)
    assert len(ORDERS[4:].merge(result.customers, on="customer_id")) == len(ORDERS) - 4
    both = result.query(SPENT).merge(result.customers)
    pd.testing.assert_series_equal(both.spent, both.spending, check_names=False)
    assert result.query("select typeof(customer_id) from current_customers").iat[0, 0] == "VARCHAR"


def test_scores_merge_onto_the_scored_frame(tmp_path):
    segment(ORDERS, k=2, horizon=0, out=tmp_path / "out")
    assert len(ORDERS.merge(score(ORDERS, out=tmp_path / "out"), on="customer_id")) == len(ORDERS)


def test_ids_that_were_text_stay_text():
    orders = ORDERS.astype({"customer_id": str})
    assert len(orders.merge(segment(orders, k=2, horizon=0).customers, on="customer_id")) == len(
        orders
    )
