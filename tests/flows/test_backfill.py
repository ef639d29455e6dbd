"""A backfill's segments are those of a plain run, followed back through time."""

import pytest

SEGMENTS = "select * exclude (run_id) from current_segments order by all"


@pytest.mark.parametrize("options", [[], ["--per", "country", "--where", "country < 'H'"]], ids=str)
def test_a_backfill_ends_with_exactly_the_segments_of_a_run(cli, ask, demo_orders, options):
    options = [*options, "--k-max", 4, "--horizon", 0]
    cli("run", demo_orders, "--out", "once", *options)
    cli("backfill", demo_orders, "--every", "year", *options)
    for query in (SEGMENTS, "from current_customers order by all"):
        assert ask(query) == ask(query, "once")
    labels = "select distinct segment_id, name, colour from segments order by all"
    assert ask(labels) == ask(labels, "once")
    assert ask("from runs where model_change = 'followed'")
    assert not ask("""
        select run_id from migrations join runs using (run_id)
        where migrations.market is not distinct from runs.market
        group by run_id, runs.market having sum(by_model) > 0.05 * any_value(clustered)""")


def test_since_limits_the_runs_and_not_the_orders(cli, ask, demo_orders):
    options = [demo_orders, "-k", 3, "--horizon", 0]
    cli("backfill", *options, "--since", "2025-11-30")
    assert ask("select as_of::text from runs order by run_id") == [("2025-11-30",), ("2025-12-31",)]
    assert ask("from runs where first_date > '2025-01-01'") == []
    assert "after the last day" in cli("backfill", *options, "--since", "2026-01-01", status=2)
    assert "YYYY-MM-DD" in cli("backfill", *options, "--since", "last year", status=2)
