"""From a segment to a list to a measured lift."""

import shutil
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shops
from matplotlib.figure import Figure

import segmentry

DAY = ("--date", "2025-10-01")


@pytest.fixture(scope="module")
def september(tmp_path_factory):
    """A shop's orders to the end of the year, and a folder that knows them up to September."""
    folder = tmp_path_factory.mktemp("september")
    orders = shops.orders("retail", customers=1000)
    orders["email"] = orders.customer_id.astype(str) + "@example.org"
    orders[orders.order_date < "2025-10-01"].to_csv(folder / "september.csv", index=False)
    segmentry.segment(folder / "september.csv", keep="email", k=4, k_max=4, out=folder / "segments")
    return folder, orders


@pytest.fixture
def orders(september, tmp_path):
    shutil.copytree(september[0], tmp_path, dirs_exist_ok=True)
    september[1].to_csv(tmp_path / "orders.csv", index=False)
    return september[1]


def read(path):
    return pd.read_csv(path, dtype={"customer_id": str})


def with_an_order_from(orders, customers, amount):
    extra = customers[["customer_id", "email"]].assign(
        order_id="extra-" + customers.customer_id,
        order_date=pd.Timestamp("2025-10-30 12:00"),
        amount=amount,
    )
    pd.concat([orders, extra]).to_csv("orders.csv", index=False)


def test_the_list_is_the_chosen_customers_less_the_holdout(orders, cli, ask):
    said = cli("campaign", "a", "--to", "a.csv", "--segment", "1,2", "--where", "recency > 5", *DAY)
    chosen = ask(
        "select customer_id from current_customers where segment_id in (1, 2) and recency > 5"
    )
    members = dict(ask("select customer_id, is_holdout from campaign_members"))
    assert set(members) == {id_ for (id_,) in chosen}
    assert sum(members.values()) == round(len(chosen) / 10)
    listed = read("a.csv")
    assert set(listed.customer_id) == {id_ for id_, is_held in members.items() if not is_held}
    assert not {"distance", "confidence", "is_outlier", "reason"} & set(listed)
    assert listed.equals(listed.round(2))
    assert "The least lift that this test could detect is about" in said
    assert "--holdout 0.5 would bring it to" in said
    assert "stored" not in said


def test_a_win_back_is_not_measured_in_percent_of_next_to_nothing(orders, cli):
    said = cli("campaign", "a", "--where", "recency > 500")
    assert "%" not in said
    assert said.endswith("Nothing was stored.\n")


def test_a_name_is_never_redrawn(orders, cli, ask):
    assert "would write" in cli("campaign", "Spring sale", "--holdout", "0.5")
    cli("campaign", "Spring sale", "--to", "a.csv", "--holdout", "20%", *DAY)
    members = ask("from campaign_members order by all")
    cli("run", "orders.csv", "--force", "--horizon", "0")
    cli("undo")
    cli("run", "orders.csv", "--force", "--keep-runs", "1")
    assert "keeps its groups" in cli("campaign", "spring  SALE", "--to", "b.csv")
    assert read("a.csv").customer_id.equals(read("b.csv").customer_id)
    refusal = cli("campaign", "Spring sale", "--to", "c.csv", "--holdout", "0.3", status=2)
    assert "--holdout 0.2" in refusal
    assert ask("from campaign_members order by all") == members
    assert not Path("c.csv").exists()


def test_opt_outs_are_in_neither_group(orders, cli, ask):
    Path("no.txt").write_text("\n".join(orders.email.unique()[:300]).upper())
    cli("campaign", "a", "--to", "a.csv", "--layout", "Klaviyo", "--suppress", "no.txt", *DAY)
    members = {id_ + "@example.org" for (id_,) in ask("select customer_id from campaign_members")}
    assert members == set(read("september.csv").email) - set(orders.email.unique()[:300])
    assert "overwrite" in cli("campaign", "b", "--to", "no.txt", "--suppress", "no.txt", status=2)


def test_another_campaigns_holdout_is_pointed_out_and_the_advice_keeps_it_out(orders, cli, ask):
    cli("campaign", "it's on", "--to", "a.csv", *DAY)
    said = cli("campaign", "b", "--to", "b.csv", "--date", "2025-10-30")
    held = "select customer_id from campaign_members where campaign != 'b' and is_holdout"
    reached = {id_ for (id_,) in ask(held)} & set(read("b.csv").customer_id)
    assert f"{len(reached)} customers on this list" in said
    where = said.rpartition('--where "')[2].removesuffix('".\n')
    assert "it's on" not in cli("campaign", "c", "--to", "c.csv", "--where", where, *DAY)
    assert "it's on" not in cli("campaign", "d", "--to", "d.csv", "--date", "2025-10-31")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--holdout", "10"], "0.1 or 10%"),
        (["--where", "recencyy > 1"], "recencyy"),
        (["--where", "true; drop table runs"], "--where"),
        (["--where", "recency < 0"], "No customer"),
        (["--date", "01/02/2025"], "--date"),
        (["--layout", "meta", "--to", "a.xlsx"], ".csv"),
        (["--to", "a.pdf"], ".csv"),
        (["--to", "september.csv"], "overwrite"),
    ],
)
def test_a_refused_campaign_stores_nothing(orders, cli, ask, words, cause):
    assert cause in cli("campaign", "a", "--to", "a.csv", *words, status=2)
    assert ask("from campaigns") == []


def test_markets_with_different_currencies_need_a_campaign_each(september, cli):
    orders = september[1].assign(currency=lambda o: np.where(o.customer_id % 2, "EUR", "JPY"))
    segmentry.run(orders, per="currency", k=2, k_max=2, horizon=0)
    assert "several currencies" in cli("campaign", "a", status=2)
    assert "about €" in cli("campaign", "a", "--where", "market = 'EUR'")


def test_a_planted_lift_is_found_on_the_last_day_and_not_before(orders, cli):
    cli("campaign", "a", "--to", "a.csv", *DAY)
    nothing = cli("lift", "a", "orders.csv", "--json")
    assert nothing["low"] < 0 < nothing["high"]
    assert "too small to tell" in nothing["sentence"]
    with_an_order_from(orders, read("a.csv"), 40)
    found = segmentry.lift("a", "orders.csv")
    for figure in ("lift", "low", "high"):
        assert found[figure] - nothing[figure] == pytest.approx(40)
    assert found["total_lift"] == pytest.approx(found["lift"] * len(read("a.csv")))
    assert found["buyer_share"] == 1
    assert found["buyer_low"] < 1 - nothing["buyer_share"] < found["buyer_high"]
    assert sum(own["held_out"] for own in found["segments"]) == found["held_out"]
    assert '"a" raised spending by' in cli("lift", "a", "orders.csv")
    early = cli("lift", "a", "orders.csv", "--as-of", "2025-10-29", "--json")
    assert (early["verdict"], early["lift"], early["segments"]) == ("too early", None, [])


def test_a_lift_needs_no_column_that_only_a_measure_reads(orders, cli):
    cli("campaign", "a", "--to", "a.csv", *DAY)
    before = cli("lift", "a", "orders.csv", "--json")
    read("september.csv").assign(points=2).to_csv("points.csv", index=False)
    cli("run", "points.csv", "--measure", "earned=sum(points)", "--horizon", "0")
    assert cli("lift", "a", "orders.csv", "--json") == before


def test_orders_of_other_days_or_customers_are_refused(orders, cli):
    cli("campaign", "a", "--to", "a.csv", *DAY)
    orders[orders.order_date > "2025-10-15"].to_csv("late.csv", index=False)
    assert "starts on 2025-10-16" in cli("lift", "a", "late.csv", status=2)
    orders.assign(customer_id="x" + orders.email).to_csv("other.csv", index=False)
    assert "none of this folder's customers" in cli("lift", "a", "other.csv", status=2)
    assert 'There are: "a"' in cli("lift", "b", "orders.csv", status=2)


def test_later_runs_show_running_and_finished_campaigns(orders, cli, ask):
    cli("campaign", "<b>a</b>", "--to", "a.csv", *DAY)
    with_an_order_from(orders, read("a.csv"), 40)
    page = Path("segments/report.html")
    cli("run", "orders.csv", "--as-of", "2025-10-20")
    assert "too early to judge: 10 days" in page.read_text()
    cli("run", "orders.csv", "--as-of", "2025-11-30")
    cli("run", "orders.csv", "--keep-runs", "1")
    found = cli("lift", "<b>a</b>", "orders.csv", "--json")
    stored = ask("select lift, low, high from campaign_lifts where segment_id is null")
    assert stored == [(found["lift"], found["low"], found["high"])]
    assert found["sentence"].rpartition('"')[2] in page.read_text()
    assert "<b>a</b>" not in page.read_text()
    _, interval, dot, *_ = segmentry.load("segments").plot.lift(ax=Figure().subplots()).lines
    assert [*dot.get_xdata(), *interval.get_xdata()] == list(stored[0])


@pytest.mark.parametrize("folder", ["monthly", "markets", "table"])
def test_a_folder_of_the_first_release_takes_a_campaign(released, cli, ask, folder):
    period = (
        "--date",
        pd.to_datetime(read("december.csv").order_date).max().date() - timedelta(44),
    )
    cli(
        "campaign",
        "a",
        "--to",
        "a.csv",
        *period,
        "--days",
        "45",
        "--holdout",
        "0.3",
        "--out",
        folder,
    )
    assert ask("select count(*) from campaign_members", folder) == ask(
        "select count(*) from current_customers", folder
    )
    if folder != "table":
        found = cli("lift", "a", "december.csv", "--out", folder, "--json")
        assert found["low"] < found["lift"] < found["high"]
