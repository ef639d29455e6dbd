"""Every way of scoring gives the stored labels."""

import io
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

from segmentry import load, segment

FEATURES = "spending, frequency, recency"


@pytest.mark.parametrize(
    "options",
    [
        ["--k", 7],
        ["--scale", "unit", "--weights", "1,50,2"],
        ["--scale", "none", "--algorithm", "kmedoids"],
        ["--window-days", 200, "--per", "country"],
    ],
    ids=str,
)
def test_score_predict_macro_and_expression_agree(cli, demo_orders, tmp_path, options):
    cli("run", demo_orders, *options)
    analyst = duckdb.connect()
    analyst.execute("attach 'segments/segments.duckdb' as s (read_only)")
    arguments = f"market, {FEATURES}" if "--per" in options else FEATURES
    stored = analyst.sql(
        f"select *, s.segment_of({arguments}) as macro from s.current_customers"
    ).df()
    expected = dict(zip(stored.customer_id, stored.segment_id, strict=True))
    assert 0 in expected.values()
    assert stored.macro.tolist() == stored.segment_id.tolist()
    assert load().predict(stored).tolist() == stored.segment_id.tolist()

    scores = pd.read_csv(io.StringIO(cli("score", demo_orders)))
    assert dict(zip(scores.customer_id, scores.segment_id, strict=True)) == expected

    cli("export", "--to", "model.sql")
    expression = (tmp_path / "model.sql").read_text()
    by_expression = analyst.sql(f"select customer_id, {expression} from s.current_customers")
    assert dict(by_expression.fetchall()) == expected


def test_scorers_agree_far_outside_the_data(demo_orders):
    result = segment(demo_orders, k=6)
    wild = pd.DataFrame(
        np.random.default_rng(0).lognormal(0, 8, (5000, 3)), columns=FEATURES.split(", ")
    )
    wild.loc[::7, "recency"] *= -1
    result._connection.register("wild", wild)
    in_sql = result.query(f"select segment_of({FEATURES}) as id from wild").id.tolist()
    assert in_sql == result.predict(wild).tolist() == result.predict(pl.from_pandas(wild)).tolist()
    assert len(set(in_sql)) > 3


@pytest.mark.parametrize("scale", ["log", "unit"])
def test_the_macro_of_a_wide_model_gives_the_stored_labels(cli, ask, scale):
    values = np.random.default_rng(0).lognormal(0, 1, (300, 30))
    values[0, 7] = np.nan
    customers = pd.DataFrame(values).add_prefix("x")
    customers.to_parquet("wide.parquet")
    cli("run", "wide.parquet", "--k", 4, "--k-max", 4, "--scale", scale)
    found = ask(f"select segment_id, segment_of({', '.join(customers)}) from current_customers")
    assert set(found) == {(0, None), (1, 1), (2, 2), (3, 3), (4, 4)}


def test_the_macro_gives_zero_for_no_purchase_and_null_for_unknowns(cli, ask, demo_orders):
    cli("run", demo_orders)
    calls = ["0, 1, 5", "-3, 1, 5", "5, 0, null", "null, 1, 5", "5, 1, 'nan'", "'nan', 1, 5"]
    assert ask("select " + ", ".join(f"segment_of({call})" for call in calls)) == [
        (0, 0, 0, None, None, None)
    ]


def test_a_few_customers_score_as_they_did_among_all(cli, ask, demo_orders):
    cli("run", demo_orders, "--customer", "customer_id", "--amount", "amount")
    stored = ask("select customer_id, segment_id, recency from current_customers limit 3")
    duckdb.execute(
        f"copy (from '{demo_orders}' where customer_id <= '{stored[-1][0]}') to 'few.csv'"
    )
    cli("score", "few.csv", "--to", "few.parquet")
    assert (
        duckdb.sql("select customer_id, segment_id, recency from 'few.parquet'").fetchall()
        == stored
    )

    with open("table.csv", "w") as file:  # noqa: PTH123
        file.write("Customer,Recency,Frequency,Spending\nnew,1,40,9000.5\ngone,300,1,0\n")
    scores = pd.read_csv(io.StringIO(cli("score", "table.csv")), index_col="customer_id")
    assert scores.segment_id.to_dict() == {"new": 1, "gone": 0}


def test_missing_values_are_left_out_or_take_the_median(groups):
    customers = pd.read_parquet(groups({"a": (60, 60, 10), "b": (40, 20, 30)}))
    customers.loc[0, "y"] = np.nan
    left_out = segment(customers).customers.set_index("customer_id").loc["a0"]
    assert (left_out.segment_id, left_out.reason) == (0, "missing y")
    filled = segment(customers, missing="median")
    ids = filled.query("select segment_id, segment_of(x, y) as macro from current_customers")
    assert (
        ids.segment_id.tolist() == ids.macro.tolist() == filled.predict(filled.customers).tolist()
    )
    assert ids.segment_id.min() == 1


def test_predict_names_a_missing_column(cli, demo_orders):
    cli("run", demo_orders)
    with pytest.raises(ValueError, match='no column "recency"'):
        load().predict({"spending": [1], "frequency": [1]})


def test_a_filter_on_orders_does_not_apply_to_a_table_of_features(cli, ask, demo_orders):
    cli("run", demo_orders, "--where", "category != 'Furniture'")
    Path("new.csv").write_text("customer_id,spending,frequency,recency\nn,1250,9,12\n")
    ((segment_id,),) = ask("select segment_of(1250, 9, 12)")
    assert cli("score", "new.csv").splitlines()[1].startswith(f"n,{segment_id},")
    assert ",1250,9,12," in cli("score", "new.csv")


def test_scoring_only_the_latest_orders_is_pointed_out(cli, demo_orders, caplog):
    cli("run", demo_orders)
    cli("score", demo_orders)
    assert "whole history" not in caplog.text
    pd.read_parquet(demo_orders).query("order_date > '2025-12-20'").to_parquet("week.parquet")
    cli("score", "week.parquet")
    assert "whole history" in caplog.text
