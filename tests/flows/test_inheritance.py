"""Options last from run to run, and into scoring, until they are reset."""

import re
from pathlib import Path

import pandas as pd
import pytest

import segmentry
from segmentry import InputError, run, score
from segmentry.settings.inheritance import Inheritance
from segmentry.settings.run import Settings

pytestmark = pytest.mark.usefixtures("cli", "released")

NO_STAFF = "channel <> 'staff'"
QUICK = {"k": 2, "k_max": 2, "horizon": 0}


def shows_ids(out="segments"):
    return re.search(r"\bC\d{3}\b", Path(out, "report.html").read_text()) is not None


def test_privacy_and_filters_last_until_reset(cli, ask):
    staff = "select count(*) from current_customers where customer_id = 'C007'"
    run("october.csv", anonymous=True, where=NO_STAFF, as_of="2024-10-20", **QUICK)
    printed = cli("run", "november.csv")
    assert re.search(r"Inherited from run 1: --where .*staff.* --anonymous", printed)
    assert "as of 2024-11-30" in printed
    assert (shows_ids(), ask(staff)) == (False, [(0,)])

    printed = cli("run", "december.csv", "--reset", "where")
    assert "had --where" not in printed
    assert (shows_ids(), ask(staff)) == (False, [(1,)])
    assert "--where is" in cli("run", "december.csv", "--reset", "were", status=2)


def test_a_config_file_is_the_whole_truth_for_its_run():
    Path("shop.toml").write_text('source = "december.csv"\nout = "monthly"\n')
    result = run(config="shop.toml")
    assert result.summary["inherited"] == {}
    assert "C007" in set(result.customers.customer_id)


def test_a_backfill_inherits_from_an_old_folder():
    result = segmentry.backfill("december.csv", every="year", out="monthly")
    assert result.summary["inherited"]["where"] == NO_STAFF
    assert "email" in result.customers
    assert "C007" not in set(result.customers.customer_id)


def test_report_anonymous_lasts(cli):
    run("october.csv", **QUICK)
    assert shows_ids()
    cli("report", "--anonymous")
    for page in Path("segments").rglob("*.html"):
        page.unlink()
    for words in (["report"], ["rename", 1, "Night owls"], ["run", "november.csv"]):
        cli(*words)
        assert not shows_ids()
    cli("run", "november.csv", "--reset", "anonymous")
    assert shows_ids()


def test_a_report_that_an_old_release_left_anonymous_stays_so(cli):
    page = Path("monthly/reports/run-3.html")
    page.write_text(page.read_text().replace("<title>", '<meta name="anonymous"><title>', 1))
    for words in (["report"], ["rename", 1, "Night owls"], ["run", "december.csv"]):
        cli(*words, "--out", "monthly")
        assert not shows_ids("monthly")


def test_a_narrower_range_or_another_version_is_no_repeat(monkeypatch):
    run("december.csv", k=12)
    assert not run("december.csv").summary["is_new"]
    assert run("december.csv", k_max=10).k <= 10
    monkeypatch.setattr("segmentry.store.fingerprint.__version__", "99")
    assert run("december.csv").summary["is_new"]


@pytest.mark.parametrize(
    ("stored", "given", "inherited"),
    [
        ({"as_of": "2024-01-01", "force": True, "keep_runs": 1, "dask": "local"}, {}, {}),
        ({"refit": "always"}, {}, {}),
        ({"refit": "never"}, {}, {"refit": "never"}),
        ({"k_min": 6, "k_max": 9}, {"k": 3}, {}),
        ({"k_min": 6, "seed": 1}, {"k_max": 4}, {"seed": 1}),
        ({"amount": "a", "table": "t"}, {"price": "p", "query": "q"}, {}),
        ({"window_days": 9, "per": "p"}, {"reset": "--window-days"}, {"per": "p"}),
    ],
)
def test_what_is_inherited(stored, given, inherited):
    assert Inheritance(1, stored, {}).for_run(Settings.parse(given)).options == inherited


def test_only_the_option_that_does_not_fit_is_dropped(caplog):
    orders = pd.read_csv("december.csv")
    orders["status"] = ["pending" if i % 3 == 0 else "paid" for i in orders.index]
    stored = run(orders.assign(note="x"), count_statuses="pending", keep="note,email", **QUICK)
    scores = score(orders)
    assert scores.segment_id.tolist() == stored.customers.segment_id.tolist()
    assert scores.spending.tolist() == stored.customers.spending.tolist()
    assert "email" in scores
    assert "had --keep note, which does not fit" in caplog.text
    assert run(orders).summary["inherited"]["keep"] == ["email"]


def test_an_inherited_encoding_does_not_garble_a_file_in_utf_8():
    orders = pd.read_csv("december.csv").assign(customer_id=lambda own: "é" + own.customer_id)
    orders.to_csv("old.csv", index=False, encoding="latin-1")
    orders.to_csv("new.csv", index=False)
    run("old.csv", encoding="latin-1", **QUICK)
    for name in ("old.csv", "new.csv"):
        assert score(name).customer_id[0] == "éC000"


def test_a_source_is_refused_rather_than_measured_differently():
    orders = pd.read_csv("december.csv")
    run(orders.assign(net=orders.amount / 2), amount="net", where=NO_STAFF, **QUICK)
    for command in (run, score):
        with pytest.raises(InputError, match=r"measured differently.*--reset amount"):
            command(orders)
        with pytest.raises(InputError, match="--reset where"):
            command(orders.assign(net=1.0).drop(columns="channel"))
    other_system = orders.rename(columns={"customer_id": "Customer", "order_date": "Date"})
    assert len(score(other_system)) == len(segmentry.query("from current_customers"))


def test_each_command_has_a_function_of_its_name():
    from segmentry.flows.cli import COMMANDS

    assert [name for name in COMMANDS if not callable(getattr(segmentry, name, None))] == []
    assert segmentry.init("december.csv", out="monthly")["customer"] == "customer_id"
    assert segmentry.runs(config="segmentry.toml").run_id.tolist() == [1, 2, 3]
    assert segmentry.report(run=2, out="monthly") == Path("monthly/reports/run-2.html")
    counted = segmentry.query(
        "select count(*) as n from orders", orders="december.csv", to="n.csv", out="monthly"
    )
    assert (
        counted.n.tolist()
        == pd.read_csv("n.csv").n.tolist()
        == [len(pd.read_csv("december.csv").query("channel == 'web'"))]
    )
    assert segmentry.demo(customers=200, **QUICK).summary["report"] == "demo/report.html"
