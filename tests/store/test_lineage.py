"""Runs that follow one another in one output folder."""

from datetime import date

import duckdb
import pandas as pd
import pytest

THREE = {"a": (200, 60, 10), "b": (150, 40, 30), "c": (100, 20, 10)}
QUICK = ["--k-max", 5, "--horizon", 0]
NAMES = "select segment_id, name from current_segments where segment_id > 0 order by 1"
GROUP_IDS = "select distinct customer_id[1], segment_id from current_customers order by 1"


def test_a_later_run_keeps_the_model_and_accounts_for_every_move(cli, ask, demo_orders):
    cli("run", demo_orders, "--as-of", "2025-12-20", *QUICK)
    cli("rename", 1, "Our <best>")
    names = ask(NAMES)
    assert cli("run", demo_orders, "--json")["model_run_id"] == 1
    assert ask(NAMES) == names
    assert names[0] == (1, "Our <best>")
    moves = "select from_segment_id, to_segment_id, customers from migrations order by all"
    assert ask(moves) == ask(
        "select previous_segment_id, segment_id, count(*) from customer_history "
        "where run_id = 2 group by all order by all"
    )


def test_the_same_input_adds_no_run(cli, ask, demo_orders):
    cli("run", demo_orders, *QUICK)
    shuffled = pd.read_parquet(demo_orders).sample(frac=1, random_state=0)
    shuffled.to_parquet("shuffled.parquet", index=False)
    assert "no run was added" in cli("run", "shuffled.parquet")
    assert "has not advanced" in cli("run", demo_orders, "--seed", 1)
    assert ask("select run_id from runs") == [(1,), (2,)]


def test_a_forgotten_option_and_another_column_are_pointed_out(cli, demo_orders):
    cli("run", demo_orders, "--where", "category != 'Furniture'", "--anonymous", *QUICK)
    pd.read_parquet(demo_orders).rename(columns={"amount": "total"}).to_parquet("new.parquet")
    printed = cli("run", "new.parquet", "--no-anonymous", "--reset", "all", *QUICK)
    assert "! Run 1 had --where, and this run does not." in printed
    assert 'reads amount from "total", not "amount"' in printed


def test_a_k_above_the_default_range_lasts(cli, demo_orders):
    cli("run", demo_orders, "--k", 12, "--as-of", "2025-12-28", "--horizon", 0)
    summary = cli("run", demo_orders, "--json")
    assert (summary["k"], summary["model_run_id"]) == (12, 1)


def test_an_earlier_day_does_not_become_current(cli, ask, demo_orders, tmp_path):
    cli("run", demo_orders, *QUICK)
    before = ask("from current_customers"), (tmp_path / "segments/report.html").read_text()
    earlier = cli("run", demo_orders, "--as-of", "2024-06-30", "--json")
    assert (earlier["is_current"], earlier["report"]) == (False, "segments/reports/run-2.html")
    assert (
        ask("from current_customers"),
        (tmp_path / "segments/report.html").read_text(),
    ) == before
    assert not cli("run", demo_orders, "--json")["is_new"]


def test_an_ended_segments_id_is_never_reused_even_after_pruning(cli, ask, groups, tmp_path):
    cli("run", groups(THREE), "--k-max", 4)
    two = {name: THREE[name] for name in "ab"}
    summary = cli("run", groups(two), "--keep-runs", 1, "--refit", "always", "--json")
    assert "withered" in summary["refit_reason"]
    assert ask("select distinct run_id from customer_segments") == [(2,)]
    assert ask("select customers from migrations where to_segment_id is null") == [(100,)]
    assert not (tmp_path / "segments/reports/run-1.html").exists()
    cli("run", groups(two | {"d": (100, 80, 40)}), "--refit", "always")
    assert ask(GROUP_IDS) == [("a", 1), ("b", 2), ("d", 4)]


def test_refit_never_holds_the_model_unless_k_is_changed(cli, ask, groups):
    cli("run", groups(THREE), "--k-max", 4)
    more = groups(THREE | {"d": (300, 80, 40)})
    summary = cli("run", more, "--refit", "never", "--json")
    assert (summary["model_run_id"], bool(summary["drift"])) == (1, True)
    assert "--k 4" in cli("run", more, "--refit", "never", "--k", 4, "--json")["refit_reason"]


def test_moves_on_unchanged_data_are_all_the_models(cli, ask, demo_orders):
    cli("run", demo_orders, "--k", 3, *QUICK)
    cli("run", demo_orders, "--k", 5)
    ((behaviour, model),) = ask("select sum(by_behaviour), sum(by_model) from migrations")
    assert behaviour == 0 < model
    assert "always" in cli("run", demo_orders, "--k", 5, "--refit", "always")
    assert ask("select sum(by_model) from migrations where run_id = 3") == [(0,)]
    assert "--scale changed" in cli("run", demo_orders, "--scale", "minmax")


@pytest.mark.parametrize("other", ["customers", "features"])
def test_other_data_is_refused_until_forced(cli, ask, groups, tmp_path, other):
    cli("run", groups(THREE), "--k-max", 4)
    stored = (tmp_path / "segments/segments.duckdb").read_bytes()
    strangers = {name.upper(): group for name, group in THREE.items()}
    words = [groups(strangers)] if other == "customers" else [groups(THREE), "--features", "x"]
    message = cli("run", *words, status=2)
    assert "--out" in message
    assert "--force" in message
    assert (tmp_path / "segments/segments.duckdb").read_bytes() == stored
    cli("run", *words, "--force")
    assert ask("select run_id, lineage, is_current from runs") == [(1, 1, False), (2, 2, True)]
    assert min(dict(ask(NAMES))) == 4


@pytest.mark.parametrize("after_a_run", [False, True])
def test_backfill_links_each_period_to_the_one_before(cli, ask, demo_orders, after_a_run):
    if after_a_run:
        cli("run", demo_orders, *QUICK)
    first = cli("backfill", demo_orders, "--every", "year", "--json", *QUICK)
    assert ask(
        "select old.as_of, new.as_of from runs new "
        "join runs old on old.run_id = new.previous_run_id "
        "where new.is_current and new.run_id in (select run_id from migrations)"
    ) == [(date(2024, 12, 31), date(2025, 12, 31))]
    assert cli("backfill", demo_orders, "--every", "year", "--json")["run_ids"] == first["run_ids"]


def test_a_backfill_that_fails_midway_publishes_nothing(cli, demo_orders, tmp_path):
    orders = pd.read_parquet(demo_orders).query(
        "order_date.dt.year != 2025 or order_date > '2025-12-31'"
    )
    orders.assign(amount=orders.amount.where(orders.order_date < "2025", -1)).to_parquet(
        "o.parquet"
    )
    words = ["o.parquet", "--every", "year", "--window-days", 60]
    assert "No customer can be clustered" in cli("backfill", *words, *QUICK, status=2)
    assert not (tmp_path / "segments").exists()


def test_each_market_has_its_own_model_and_a_small_one_stops_nothing(
    cli, ask, demo_orders, tmp_path
):
    duckdb.execute(
        f"copy (select * replace (if(customer_id < 'C10006', '../Tiny', country) as country) "
        f"from '{demo_orders}') to 'markets.parquet'"
    )
    cli(
        "run",
        "markets.parquet",
        "--per",
        "country",
        "--as-of",
        "2025-12-24",
        "--k-max",
        3,
        "--horizon",
        0,
    )
    ids = ask("select market, segment_id from current_segments where segment_id > 0")
    summary = cli("run", "markets.parquet", "--per", "country", "--json")
    assert [m["market"] for m in summary["markets"] if m["problem"]] == ["../Tiny"]
    assert ask("select market, segment_id from current_segments where segment_id > 0") == ids
    assert len({id_ for _, id_ in ids}) == len(ids)
    assert len(list(tmp_path.glob("segments/reports/run-2-*.html"))) == 4
    assert ask(
        "select count(*) from current_customers "
        "where segment_id is distinct from segment_of(market, spending, frequency, recency)"
    ) == [(0,)]
    total = "(select sum(spending) from current_customers) + sum(amount)"
    assert ask(f"select round({total}, 2) from excluded where run_id = 2") == (
        duckdb.sql("select round(sum(amount), 2) from 'markets.parquet'").fetchall()
    )
