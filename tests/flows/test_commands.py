"""The main job, as users call it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from segmentry import score, segment
from segmentry.flows.cli import COMMANDS

RECONCILED = (
    "select count(*), round(sum(spending) + (select sum(amount) from excluded), 2) "
    "from current_customers"
)


def test_demo_writes_tables_and_a_report(cli, ask):
    printed = cli("demo", "--customers", 800)
    assert printed.splitlines()[-1] == "Report: demo/report.html"
    assert "Champions" in Path("demo/report.html").read_text()
    with duckdb.connect("demo/demo_orders.duckdb", read_only=True) as shop:
        totals = "select count(distinct customer_id), round(sum(amount), 2)::double from orders"
        assert ask(RECONCILED, "demo") == shop.sql(totals).fetchall()
    assert "no run was added" in cli("demo", "--customers", 800)


@pytest.mark.parametrize("through_duckdb", [False, True])
def test_online_retail_adds_up(cli, ask, shared, through_duckdb):
    source = shared / "transactions/online_retail.parquet"
    if through_duckdb:
        duckdb.connect("shop.duckdb").execute(f"create table orders as from '{source}'").close()
    assert 'customer = "CustomerID"' in cli("run", "shop.duckdb" if through_duckdb else source)
    assert ask(RECONCILED) == [(4372, 9747747.93)]
    assert ask("select sum(customer_share)::float, sum(revenue_share)::float from segments") == [
        (1, 1)
    ]


def test_mall_customers_have_five_segments(cli, shared):
    features = "Annual Income (k$),Spending Score (1-100)"
    summary = cli("run", shared / "customers/Mall_Customers.csv", "--features", features, "--json")
    assert summary["k"] == 5
    assert {row["revenue_share"] for row in summary["segments"]} == {None}


def test_four_points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    points = pd.DataFrame({"spending": [1, 2, 5, 6], "frequency": [1, 1, 5, 6]})
    result = segment(points, k=2, scale="none")
    assert result.summary["wcss"] == pytest.approx(1.5)
    assert result.table("centers").center.map(list).tolist() == [[5.5, 5.5], [1.5, 1]]
    assert segment(points, k=2).customers.segment_id.tolist() == [2, 2, 1, 1]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("algorithm", ["kmeans", "minibatch", "soft", "fuzzy", "kmedoids"])
def test_a_fixed_k_still_shows_the_evidence(algorithm):
    random = np.random.default_rng(0)
    customers = pd.DataFrame(
        {"spending": random.lognormal(5, 1, 100), "frequency": random.integers(1, 20, 100)}
    )
    result = segment(customers, k=3, algorithm=algorithm)
    assert result.k_selection.k.tolist() == list(range(1, 11))
    assert result.customers.groupby("segment_id").spending.mean().is_monotonic_decreasing
    assert result.segments.segment_id.tolist() == [1, 2, 3]


def test_enormous_customers_are_flagged_and_counted_but_take_no_segment(demo_orders):
    orders = pd.read_parquet(demo_orders)
    whales = orders.dropna().query("amount > 0").head(4)
    whales = whales.assign(customer_id=list("wxyz"), order_id=list("wxyz"), amount=2e5)
    plain, result = segment(orders, k=4), segment(pd.concat([orders, whales]), k=4)
    customers = result.customers.set_index("customer_id")
    assert customers.is_outlier[list("wxyz")].all()
    assert result.segments.revenue.sum() > 8e5
    assert customers.confidence.dropna().between(0, 1).all()
    both = plain.customers.merge(result.customers, on="customer_id")
    assert pd.crosstab(both.segment_id_x, both.segment_id_y).max(axis=1).sum() > 0.95 * len(both)


@pytest.mark.parametrize("repeaters", [1, 15, 45])
@pytest.mark.parametrize("features", ["spending,frequency,recency", "spending,frequency"])
def test_a_shop_with_next_to_no_repeat_buyers_is_still_divided(repeaters, features):
    random = np.random.default_rng(repeaters)
    customers = {
        "spending": random.lognormal(6, 0.6, 3000),
        "frequency": 1 + (np.arange(3000) < repeaters),
        "recency": random.integers(700, size=3000),
    }
    result = segment(pd.DataFrame(customers), features=features)
    assert result.k >= 3
    assert result.segments.customer_share.min() > 0.02


def test_row_order_and_thread_count_do_not_change_the_segments(cli, ask, demo_orders):
    cli("run", demo_orders)
    pd.read_parquet(demo_orders)[::-1].to_parquet("reversed.parquet", index=False)
    command = [sys.executable, "-m", "segmentry", "run", "reversed.parquet", "--out", "other"]
    subprocess.run(command, env=os.environ | {"NUMBA_NUM_THREADS": "1"}, check=True)
    for table in ("current_customers", "segments", "centers", "k_selection"):
        assert ask(f"from {table}") == ask(f"from {table}", "other")


def test_two_hundred_features_give_their_groups_and_a_macro(cli, ask):
    random = np.random.default_rng(0)
    levels = np.repeat(random.uniform(0.5, 3, (3, 200)), 100, axis=0)
    table = pd.DataFrame(levels * random.lognormal(size=levels.shape)).add_prefix("m")
    table.to_csv("wide.csv", index=False)
    assert [row["customers"] for row in cli("run", "wide.csv", "--json")["segments"]] == [100] * 3
    scored = f"segment_of({', '.join(table.columns)})"
    assert ask(f"select count_if({scored} = segment_id) from current_customers") == [(300,)]


HEADER = "customer_id,order_id,date,amount\n"


@pytest.mark.parametrize(
    ("rows", "k"),
    [
        ("a,1,2024-01-31,5\n", 1),
        ("".join(f"c{i},{i},2024-01-31,19.99\n" for i in range(40)), 1),
        ("a,1,2024-01-31,0.01\nb,2,2024-01-31,90000000000\n", None),
    ],
)
def test_tiny_sources_run(cli, rows, k):
    Path('it\'s "mes" données.csv').write_text(HEADER + rows)
    summary = cli("run", 'it\'s "mes" données.csv', "--out", "l'été [1] #", "--json")
    assert summary["customers"] == rows.count("\n")
    assert k is None or summary["k"] == k
    assert "was ignored" in Path(summary["report"]).read_text()


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("", [], "orders.csv"),
        ("a,1,2024-01-31,-5\nb,2,2024-01-31,-6\n", [], "No customer can be clustered"),
        ("a,1,2024-01-31,5\nb,2,2024-01-31,6\n", ["--k", 3], "2 distinct"),
        ("a,1,2024-01-31,5e30\n", [], "past the limit of 1e+24"),
        ("a,1,2024-01-31,5\n", ["--out", "why?"], "--out"),
        ("a,1,2024-01-31,5\n", ["--k", "many"], "--k many"),
        ("a,1,2024-01-31,5\n", ["--clusters", 3], "--clusters"),
        ("a,1,2024-01-31,5\n", ["--config", "absent.toml"], "absent.toml"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(cli, rows, options, message):
    Path("orders.csv").write_text(HEADER + rows)
    (line,) = cli("run", "orders.csv", *options, status=2).splitlines()
    assert message in line
    assert not Path("segments").exists()


def test_init_writes_a_config_that_runs_and_never_overwrites(cli, demo_orders):
    cli("init", demo_orders, "--k", 4)
    assert 'customer = "customer_id"' in Path("segmentry.toml").read_text()
    assert "exists" in cli("init", demo_orders, status=2)
    assert cli("run", "--config", "segmentry.toml", "--json")["k"] == 4
    assert cli("run", "--config", "segmentry.toml", "--k", 5, "--json")["k"] == 5


def test_the_config_in_the_working_folder_serves_commands_that_name_no_source(cli, demo_orders):
    cli("init", demo_orders, "--k", 4, "--out", "weekly")
    assert cli("run", "--json")["k"] == 4
    assert json.loads(cli("runs", "--format", "json"))[0]["k"] == 4
    assert "is not used" in cli("run", "absent.csv", status=2)
    Path("segmentry.toml").rename("shop.toml")
    assert "--out weekly" in cli("runs", status=2)
    assert "weekly" in cli("report", "--config", "shop.toml")


def test_python_scores_a_source_as_the_run_did(tmp_path, demo_orders):
    stored = segment(demo_orders, out=tmp_path).customers
    scores = score(pd.read_parquet(demo_orders), out=tmp_path)
    shared = ["customer_id", "segment_id", "segment_name"]
    assert scores[shared].to_numpy().tolist() == stored[shared].to_numpy().tolist()


def test_query_prints_three_formats_and_writes_nothing(cli, demo_orders):
    assert "does not exist" in cli("runs", status=2)
    cli("run", demo_orders)
    query = "select run_id, '[red]é' as text, as_of from runs"
    assert cli("query", query).split()[-3:] == ["1", "[red]é", "2025-12-31"]
    assert cli("query", query, "--format", "csv") == "run_id,text,as_of\n1,[red]é,2025-12-31\n"
    assert json.loads(cli("query", query, "--format", "json")) == [
        {"run_id": 1, "text": "[red]é", "as_of": "2025-12-31"}
    ]
    assert json.loads(cli("runs", "--format", "json"))[0]["model"] == "new"
    for write in ("delete from runs", "copy runs to 'x.csv'", "select 1; copy runs to 'x.csv'"):
        assert "only reads" in cli("query", write, status=2)
    cli("query", "select [1, 2] as list, 3 as list, uuid() as id, 2.5 as x", "--to", "odd.xlsx")
    assert pd.read_excel("odd.xlsx").iloc[0, [0, 1, 3]].tolist() == ["[1, 2]", 3, 2.5]
    assert "no_such" in cli("query", "from no_such", status=2)


def test_results_are_utf_8_in_any_locale(cli, demo_orders):
    cli("run", demo_orders)
    command = [sys.executable, "-m", "segmentry", "query", "select chr(223)", "--format", "csv"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert printed.endswith("ß\n".encode())


def test_query_joins_segments_to_the_lines_of_a_messy_export(cli, ask, demo_orders):
    orders = pd.read_parquet(demo_orders).astype({"amount": float})
    orders["customer_id"] += np.where(orders.index % 2, "@Example.com ", "@example.com")
    orders.rename(columns={"amount": "x"}).to_csv("o.csv", sep=";", decimal=",", index=False)
    cli("run", "o.csv", "--amount", "x", "--where", "category != 'Furniture'")
    join = (
        "select segment_id, sum(amount)::double as revenue from orders "
        "join current_customers using (customer_id) group by 1 order by 1"
    )
    found = json.loads(cli("query", join, "--orders", "o.csv", "--format", "json"))
    stored = ask("select revenue from current_segments order by segment_id")
    assert [row["revenue"] for row in found] == pytest.approx([revenue for (revenue,) in stored])


def test_report_and_rename_need_only_the_database(cli, ask, demo_orders):
    cli("run", demo_orders, "--as-of", "2025-12-24")
    cli("run", demo_orders)
    first = Path("segments/reports/run-1.html")
    page = first.read_text()
    first.unlink()
    assert cli("report", "--run", 1).strip() == str(first)
    assert first.read_text() == page
    assert "no run 9" in cli("report", "--run", 9, status=2)

    cli("rename", 1, "Night owls")
    assert "Night owls" in Path("segments/report.html").read_text()
    assert ask("select distinct segment_name from current_customers where segment_id = 1") == [
        ("Night owls",)
    ]
    assert "already called" in cli("rename", 2, "night owls", status=2)
    assert 'no segment "99"' in cli("rename", 99, "Nobody", status=2)
    assert cli("rename", "night owls", "Larks") == 'Segment 1 is now "Larks".\n'


def test_a_result_shows_its_report_in_a_notebook(demo_orders):
    assert "Champions" in segment(demo_orders)._repr_html_()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, capsys, command):
    with pytest.raises(SystemExit):
        cli(command, "--help")
    assert "--out" in capsys.readouterr().out


def test_a_plain_run_imports_neither_prefect_nor_matplotlib(demo_orders):
    script = (
        "import segmentry, sys; assert 'numpy' not in sys.modules; segmentry.segment(sys.argv[1]); "
        "print({'prefect', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, demo_orders]) == b"set()\n"
