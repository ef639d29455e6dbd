"""A text file gives the same rows, orders and accounts whether it is streamed or staged."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.parsing import layout, table
from segmentry.sources.readers import delimited
from segmentry.sources.reading import open_source

HEADER = "customer,order,date,amount"
AMOUNTS = [i % 7 + 1 for i in range(320)]
ROWS = [f"c{i % 9},A{i},2024-01-{i % 28 + 1:02},{amount}" for i, amount in enumerate(AMOUNTS)]
TOTAL = sum(AMOUNTS)
ANYWHERE = [
    "", ",,,", "---,---,---,---", HEADER, "Total,,2024-01-31,99", "Subtotal,A,2024-01-31,99",
    "Gesamt,-,2024-01-31,99", "Итого,,2024-01-31,99", "Total for c1,,,99", "c1,2024-01-31,99",
    "c1,B,2024-01-31,1,099",
]  # fmt: skip
LAST = [
    f"Total,,2024-01-31,{TOTAL}", f"Total,0,2024-01-31,{TOTAL}", f",,,{TOTAL}",
    f"All customers,All,2024-01-31,{TOTAL}", "Exported by Kim,,,",
]  # fmt: skip


def everything(path, stream_above):
    with pytest.MonkeyPatch.context() as patch:
        # The first rows, which are looked at closely, are kept few so that the file can be small.
        patch.setattr(layout, "SAMPLE_ROWS", 20)
        patch.setattr(table, "_HEAD_ROWS", 20)
        patch.setattr(delimited, "STREAM_ABOVE_BYTES", stream_above)
        with open_source([path], SourceSettings()) as source:
            found = source.customers()
            lines = source.lines().order("order_id").fetchall()
    return lines, found.roster, found.values, found.totals, found.excluded, found.excluded_examples


@settings(max_examples=6, deadline=None, derandomize=True, database=None)
@given(
    odd=st.lists(st.tuples(st.integers(25, 290), st.sampled_from(ANYWHERE[:-2])), max_size=2),
    last=st.lists(st.sampled_from(LAST), max_size=1),
)
@example(odd=[], last=LAST[:1])
@example(odd=[], last=LAST[1:2])
@example(odd=[(100, ANYWHERE[4])], last=[])
@example(odd=[(100, ANYWHERE[-2]), (200, ANYWHERE[-1])], last=[])
def test_rows_that_are_not_data_are_left_out_alike(tmp_path_factory, odd, last):
    rows = list(ROWS)
    for position, row in odd:
        rows.insert(position, row)
    path = tmp_path_factory.mktemp("rows") / "orders.csv"
    path.write_text("\n".join([HEADER, *rows, *last]) + "\n", encoding="utf-8")
    streamed, staged = everything(path, 0), everything(path, 2**30)
    assert streamed == staged
    assert sum(streamed[1]["spending"].to_pylist()) == TOTAL


def test_a_last_row_that_only_mentions_a_total_is_a_sale(read):
    found = read("\n".join([HEADER, *ROWS, "Total Wine,Z,2024-01-31,50"]))
    assert found["spending"]["Total Wine"] == 50


@pytest.mark.parametrize("after", ["", "\n" + "\n".join(ROWS * 400)], ids=["last", "within"])
def test_a_very_long_line_is_refused_wherever_it_is(read, write, after):
    start = "\n".join([HEADER, *ROWS * 200, "z,Z,2024-01-01,"])
    with pytest.raises(InputError, match="line of over"):
        read(write((start + "1" * 17 * 2**20 + after).encode()))
