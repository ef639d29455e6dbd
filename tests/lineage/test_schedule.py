"""Segments last from month to month, and anything larger than a step is only proposed."""

import shlex

import shops

import segmentry

THREE = {"a": (200, 60, 10), "b": (150, 40, 30), "c": (100, 20, 10)}
FOUR = THREE | {"d": (300, 80, 40)}


def test_a_seasonal_shop_keeps_its_segments_and_raises_no_alert(ask, tmp_path):
    lines, scorers = shops.orders("seasonal", customers=1000, days=1000), []
    for day in ("2025-08-31", "2025-09-30", "2025-10-31", "2025-11-30", "2025-12-31"):
        options = {"k": 5, "k_min": 5, "k_max": 5, "horizon": 0}
        result = segmentry.run(lines, out=tmp_path / "segments", as_of=day, **options)
        scorers.append(segmentry.load(tmp_path / "segments"))
        today = result.customers
        assert (scorers[-2:][0].predict(today) != today.segment_id).mean() <= 0.05
    assert ask("select count(distinct (segment_id, name, colour)) from segments") == [(5,)]
    assert {"kept", "followed"} <= {change for (change,) in ask("select model_change from runs")}
    assert ask("select max(wcss / fresh_wcss) from runs")[0][0] <= 1.1
    assert ask("from drift where drifted")
    assert not ask("from notices where kind = 'alert'")

    (kept, asked), *_ = ask("select run_id, model_run_id from runs where model_change = 'kept'")
    assert not ask(f"from second_opinions where run_id = {kept}")
    page = (tmp_path / f"segments/reports/run-{kept}.html").read_text()
    assert f"Other methods on the same sample, as of run {asked}" in page


def test_a_redraw_is_proposed_once_and_its_command_does_what_it_said(cli, ask, groups):
    cli("run", groups(THREE), "--k-max", 4)
    printed = cli("run", groups(FOUR, seed=1), "--keep-runs", 1)
    assert "would give 4 segments, add a segment of 300 customers" in printed
    assert "Proposal" not in cli("run", groups(THREE | {"d": (299, 80, 40)}), "--keep-runs", 1)
    assert ask("select k, first_run_id, is_open from runs join proposals using (run_id)") == [
        (3, 2, True)
    ]
    [(command,)] = ask("select command from proposals")
    assert command in printed
    summary = cli(*shlex.split(command)[1:], "--json")
    assert (summary["k"], summary["model_change"]) == (4, "redrawn")
    assert ask("select to_segment_id from segment_changes where change = 'appeared'") == [(4,)]
    ids = ask("select distinct customer_id[1], segment_id from current_customers order by 1")
    assert ids == [("a", 1), ("b", 2), ("c", 3), ("d", 4)]


def test_a_name_that_has_become_false_stays_until_it_is_changed(cli, ask, groups):
    cli("run", groups({"a": (200, 60, 10), "b": (200, 40, 40)}), "--k", 2, "--k-max", 2)
    names = "select segment_id, name from current_segments order by 1"
    first = ask(names)
    for seed in (1, 2):
        cli("run", groups({"a": (200, 40, 10), "b": (200, 60, 40)}, seed), "--refit", "never")
    assert ask(names) == first
    assert ask("select distinct run_id from notices where kind = 'proposal'") == [(2,)]
    command = ask("select command from proposals where run_id = 3 order by subject")[0][0]
    cli(*shlex.split(command)[1:])
    assert ask(names)[0] == (1, shlex.split(command)[3]) != first[0]
