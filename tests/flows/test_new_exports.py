"""A run on a new export never meets the last one's joined files unawares."""

from pathlib import Path

import pandas as pd
import pytest

import segmentry
from segmentry.errors import InputError
from segmentry.sources.joins.new_export import in_new_export

ORDERS = pd.DataFrame({"order_id": range(950, 1070)}).assign(
    customer_id=lambda own: own.index % 30,
    order_date=lambda own: pd.Timestamp("2025-07-03") + pd.to_timedelta(own.index, "D"),
)
LINES = pd.DataFrame({"order_id": ORDERS.order_id, "sku": "A", "amount": 5.0 + ORDERS.index % 11})
SEPTEMBER, OCTOBER = 90, 120  # How many orders there are by then.


def export(count, **files):
    for table, name in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        {"orders": ORDERS, "lines": LINES}[table][:count].to_csv(name, index=False)


def test_a_new_export_is_read_with_its_own_files_or_refused(cli, ask):
    export(SEPTEMBER, orders="sep/orders.csv", lines="sep/lines.csv")
    export(OCTOBER, orders="oct/orders.csv")
    cli("run", "sep/orders.csv", "--join", "sep/lines.csv", "-k", 2, "--horizon", 0)
    refusal = cli("run", "oct/orders.csv", status=2)
    assert 'lacks 30 of the 30 values of "order_id" that are new since 2025-09-30' in refusal
    assert len(segmentry.score("oct/orders.csv", join="sep/lines.csv")) == 30

    export(OCTOBER, lines="oct/lines.csv")
    assert "overwrite" in cli("score", "oct/orders.csv", "--to", "oct/lines.csv", status=2)
    assert "rows of oct/orders.csv and its joined tables" in cli("run", "oct/orders.csv")
    assert ask("select sum(spending) from current_customers") == [(LINES.amount.sum(),)]
    assert ask("select changed_options from runs where is_current") == [(None,)]
    assert "overwrite" in cli("export", "--to", "oct/lines.csv", status=2)


def test_new_lines_are_refused_with_the_old_orders(cli):
    export(SEPTEMBER, orders="orders.csv", lines="lines.csv")
    cli("run", "lines.csv", "--join", "orders.csv", "-k", 2, "--horizon", 0)
    export(OCTOBER, lines="lines.csv")
    with pytest.raises(InputError, match="lacks 30 of the 30"):
        segmentry.score("lines.csv")


def test_a_table_that_always_lacked_some_keys_is_inherited(cli):
    export(SEPTEMBER, orders="orders.csv", lines="lines.csv")
    ORDERS[["order_id"]][::3].assign(coupon="X").to_csv("coupons.csv", index=False)
    cli("run", "orders.csv", "lines.csv", "--join", "coupons.csv", "-k", 2, "--horizon", 0)
    export(OCTOBER, orders="orders.csv", lines="lines.csv")
    assert segmentry.score(["orders.csv", "lines.csv"]).spending.sum() == LINES.amount.sum()


@pytest.mark.parametrize(
    ("earlier", "joined", "source", "present", "is_followed"),
    [
        ("a/o.csv", "a/more/l.csv", "b/o.csv", "b/more/l.csv", True),
        ("o_09.csv", "l_09.csv", "o_10.csv", "l_10.csv", True),
        ("o 2026-09-09.csv", "l 2026-09-09.csv", "o 2026-10-09.csv", "l 2026-10-09.csv", True),
        ("o/sep.csv", "l/sep.csv", "o/oct.csv", "l/oct.csv", True),
        ("a/o_9.csv", "a/l_9.csv", "b/o_10.csv", "b/l_10.csv", True),
        ("a/o.csv", "shared/l.csv", "b/o.csv", "b/l.csv", False),
        ("o_1.csv", "l_2019.csv", "o_2.csv", "l_2029.csv", False),
    ],
)
def test_which_file_is_the_new_exports_own(tmp_path, earlier, joined, source, present, is_followed):
    for name in (earlier, joined, source, present):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = in_new_export(f"{tmp_path / joined}:id", [tmp_path / earlier], [tmp_path / source])
    assert found == f"{tmp_path / (present if is_followed else joined)}:id"
