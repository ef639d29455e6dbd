"""Nothing is decided on the first rows alone."""

import pytest

from segmentry.sources.readers import delimited

HEADER = "customer,order,date,amount,type\n"
EARLY = "".join(f"{i % 300 + 1},{i},2024-01-01,{i % 7 + 1},Retail\n" for i in range(2100))


@pytest.fixture(autouse=True)
def streamed(monkeypatch):
    monkeypatch.setattr(delimited, "STREAM_ABOVE_BYTES", 0)


@pytest.mark.parametrize("guest", ["0", "-1", "99999"])
def test_a_guest_id_is_found_wherever_it_begins(read, guest):
    late = "".join(f"{guest},g{i},2024-01-02,1,Retail\n" for i in range(30))
    found = read(HEADER + EARLY + late)
    assert (len(found.ids), found.excluded) == (300, {"no customer id": (30, 30)})
    assert found.lines == {"no customer id": [2102, 2103, 2104]}


def test_examples_of_streamed_text_are_its_true_lines(read):
    late = '\n1,x,2024-01-02,1,"Re\ntail"\n,y,2024-01-02,1,Retail\n1,z,2099-01-01,1,Retail\n'
    found = read(HEADER + EARLY + late)
    assert found.lines == {"no customer id": [2105], "after the as-of date": [2106]}


def test_a_late_refund_type_is_subtracted(read):
    late = "a,x,2024-01-02,80,Retail\na,y,2024-01-03,30,Refund\n"
    assert read(HEADER + EARLY + late)["spending"]["a"] == 50


def test_orders_may_begin_to_have_several_lines_late(read):
    late = "".join(f"a,x{i},2024-01-02,5,Retail\n,x{i},2024-01-02,6,Retail\n" for i in range(2))
    assert read(HEADER + EARLY + late)["spending"]["a"] == 22


def test_statuses_count_however_many_spellings_they_have(read):
    rows = "".join(f"a,{i},2024-01-01,1,Cancelled: reason {i}\n" for i in range(60))
    found = read(HEADER.replace("type", "status") + rows + "a,x,2024-01-01,5,paid\n")
    assert (found["spending"], found.customers.statuses.num_rows) == ({"a": 5}, 52)


def test_a_large_source_has_its_duplicates_counted_if_an_export_was_appended_twice(
    read, monkeypatch
):
    monkeypatch.setattr("segmentry.sources.orders.notes.FEW_ROWS", 0)
    assert "no sign of duplicate" in read(HEADER + EARLY).notes
    assert "2,100 exact duplicate rows" in read(HEADER + EARLY * 2, duplicates="keep").notes
