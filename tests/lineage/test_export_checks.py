"""A broken export is held, and a sound one that looks odd is not."""

import exports
import pandas as pd
import pytest
import shops

import segmentry
from segmentry import HeldError
from segmentry.flows.steps import read_customers
from segmentry.model.markets import split_markets
from segmentry.settings.job import resolve_job
from segmentry.store.database import open_store
from segmentry.store.recall import recall

QUICK = {"k": 3, "k_max": 3, "horizon": 0}
SEEN = pd.Timestamp("2025-11-30")


@pytest.fixture(scope="module")
def lines():
    return shops.orders("seasonal", customers=1200, days=1000)


@pytest.fixture(scope="module")
def november(lines, tmp_path_factory):
    out = tmp_path_factory.mktemp("november")
    segmentry.run(lines[lines.order_date <= SEEN], out=out, **QUICK)
    return out


def findings(source, out, **options):
    """What a run would be held for. It stops before the fit."""
    job = resolve_job(source, out, None, QUICK | options)
    customers = read_customers(job)
    with open_store(out) as connection:
        try:
            recall(
                connection, customers, split_markets(customers, fill_missing=False), job.settings
            )
        except HeldError as held:
            return " ".join(held.findings)
    return ""


def cases(kinds):
    return [pytest.param(own, id=name) for kind in kinds.values() for name, own in kind.items()]


@pytest.mark.parametrize("change", cases(exports.BROKEN))
def test_a_broken_export_is_held(lines, november, change):
    assert findings(change(lines, SEEN), november)


@pytest.mark.parametrize("change", cases(exports.SOUND))
def test_a_sound_export_is_not_held(lines, november, change):
    assert not findings(change(lines, SEEN), november)


@pytest.mark.parametrize("options", [{}, {"window_days": 90}, {"where": "amount > 90"}], ids=str)
def test_neither_christmas_nor_a_changed_option_is_held_or_hides_pence(lines, november, options):
    assert not findings(lines, november, **options)
    in_pence = exports.revalued_end(lines, SEEN, days=7, factor=100)
    assert "from 2025-12-25 to 2025-12-31" in findings(in_pence, november, **options)


def test_a_lost_stretch_is_named_by_its_days_and_figures(lines, november):
    is_lost = lines.order_date.between("2024-12-02", "2024-12-08")
    assert findings(lines[~is_lost], november) == (
        f"It has 0 orders from 2024-12-02 to 2024-12-08, where there were {is_lost.sum()}."
    )


def test_a_held_run_changes_nothing_and_an_accepted_one_is_the_new_past(cli, ask, lines, tmp_path):
    def export(until):
        own = lines[lines.order_date <= until]
        own.assign(amount=own.amount.mask(own.order_date > SEEN, 100 * own.amount)).to_parquet(
            "o.parquet"
        )
        return "o.parquet"

    def files():
        return {path: path.read_bytes() for path in tmp_path.glob("segments/**/*.*")}

    cli("run", export(SEEN), "--k", 3, "--k-max", 3, "--horizon", 0)
    before = files()
    assert "--accept" in cli("run", export("2025-12-07"), status=2)
    assert files() == before
    assert "accepted as it is. The typical order from 2025-12-01" in cli(
        "run", "o.parquet", "--accept"
    )
    cli("run", export("2025-12-14"))
    assert ask("select run_id from notices where kind = 'alert'") == [(2,)]


def test_one_market_in_another_unit_or_missing_is_held(lines, tmp_path):
    lines = lines.assign(shop=(lines.customer_id % 14 == 0).map({True: "Outlet", False: "Main"}))
    segmentry.run(lines[lines.order_date <= SEEN], out=tmp_path, per="shop", **QUICK)
    is_odd = (lines.shop == "Outlet") & (lines.order_date > SEEN)
    in_pence = lines.assign(amount=lines.amount.mask(is_odd, 100 * lines.amount))
    assert findings(in_pence, tmp_path, per="shop").startswith("Outlet: The typical order")
    assert findings(lines[lines.shop == "Main"], tmp_path, per="shop").startswith(
        "Outlet: Only 0 of"
    )


def test_a_customer_table_is_held_for_lost_rows_or_another_unit(groups, tmp_path):
    table = pd.read_parquet(groups({"a": (100, 60, 10), "b": (100, 40, 30)}))
    segmentry.run(table, out=tmp_path / "out", **QUICK)
    assert "Only 110 of the 200" in findings(table[:110], tmp_path / "out")
    assert 'median of "x"' in findings(table.assign(x=100 * table.x), tmp_path / "out")
    assert not findings(table[:180].assign(x=1.5 * table.x), tmp_path / "out")


def test_a_run_of_the_first_release_is_enough_to_check_against(cli, released):
    rows = pd.read_csv("december.csv")
    in_pence = rows.amount.mask(
        rows.order_date.between("2024-06-01", "2024-06-07"), 100 * rows.amount
    )
    for broken in (rows[~rows.order_date.str.startswith("2024-08")], rows.assign(amount=in_pence)):
        broken.to_csv("broken.csv", index=False)
        assert "Held" in cli("run", "broken.csv", "--out", "monthly", status=2)
