"""Undo leaves a folder as the run before left it."""

import re
from pathlib import Path

import segmentry
from segmentry.store import schema, set_aside

QUICK = ["--k", 3, "--k-max", 3]
CURRENT = [
    "from current_customers order by all",
    "select column_name, comment from duckdb_columns() where table_name = 'current_customers'",
    "from current_segments order by all",
    "select segment_of(spending, frequency, recency) from current_customers order by customer_id",
]


def test_a_mistyped_year_is_undone_with_its_options(cli, ask, demo_orders):
    def state():
        tables = [f"from {table} order by all" for table in schema.run_tables()]
        pages = {path: path.read_text() for path in Path("segments").rglob("*.html")}
        return [ask(query) for query in CURRENT + tables], pages

    cli("run", demo_orders, *QUICK, "--as-of", "2025-11-30", "--keep", "country", "--horizon", 0)
    before = state()
    mistake = ["--as-of", "2052-12-31", "--reset", "keep", "--k", 4, "--k-max", 4, "--anonymous"]
    assert "no order from 2026-01" in cli("run", demo_orders, *mistake)
    lasting = [ask(f"from {table}") for table in schema.lasting_tables()]
    assert cli("undo") == "Removed run 2. Run 1, as of 2025-11-30, is current.\n"
    assert state() == before
    assert [ask(f"from {table}") for table in schema.lasting_tables()] == lasting
    summary = cli("run", demo_orders, "--json")
    assert (summary["is_current"], summary["k"]) == (True, 3)
    assert summary["inherited"] == {"k": 3, "k_max": 3, "keep": ["country"], "horizon": 0}


def test_undo_goes_back_to_the_first_run_and_keeps_a_later_name(cli, ask, groups, monkeypatch):
    monkeypatch.setattr(set_aside, "KEPT", 1)
    sizes = {"a": (50, 60, 10), "b": (50, 40, 30), "c": (50, 20, 10)}
    for seed in range(3):
        cli("run", groups(sizes, seed), *QUICK)
    cli("rename", 1, "Ours")
    assert all("Ours" in Path(f"segments/reports/run-{i}.html").read_text() for i in (1, 2, 3))
    named = "select count(*) from current_customers where segment_name = 'Ours'"
    for run_id, has_all_columns in ((2, True), (1, False)):
        done = segmentry.undo()
        assert (done.current_run_id, done.has_all_columns) == (run_id, has_all_columns)
        assert ask(named) == [(50,)]
    assert "only stored run" in cli("undo", status=2)
    cli("run", groups(sizes, 0))
    assert ask("select count(x) from current_customers") == [(150,)]


def test_undo_works_on_a_folder_of_the_first_release(cli, ask, released):
    before = [ask(query, "monthly") for query in (CURRENT[0], CURRENT[3])]
    cli("run", "december.csv", "--out", "monthly", "--horizon", 0)
    cli("run", "december.csv", "--out", "monthly", "--as-of", "2025-06-30")
    for removed in (5, 4):
        assert re.match(f"Removed run {removed}", cli("undo", "--out", "monthly"))
    assert [ask(query, "monthly") for query in (CURRENT[0], CURRENT[3])] == before
