"""What a format can hold that is unusual, but no fault of the user's."""

import datetime

import fastexcel
import openpyxl
import pandas as pd
import pytest

from segmentry.errors import InputError
from segmentry.sources.readers import postgres as server
from segmentry.sources.readers.sparse_sheets import compact_workbook


@pytest.fixture
def customers():
    days = pd.to_timedelta([0, 36, 240, 2400], unit="h")
    return pd.DataFrame({"customer_id": list("abcd"), "spend": [1.5, 2, 3, 9], "recency": days})


def test_a_duration_is_read_in_days(read, customers, tmp_path):
    customers.to_parquet(path := tmp_path / "customers.parquet")
    for source in (customers, path, customers.to_csv(index=False)):
        assert read(source)["recency"] == {"a": 0, "b": 1.5, "c": 10, "d": 100}


def test_bands_from_pandas_are_text(read, customers):
    found = read(customers.assign(band=pd.cut(customers.spend, [0, 2, 10])), keep="band")
    assert list(found["band"].values()) == ["(0, 2]", "(0, 2]", "(2, 10]", "(2, 10]"]


def test_an_infinite_date_in_postgres_is_no_date(read, postgres):
    with server.connect(postgres) as db, db.cursor() as cursor:
        cursor.execute("""create table endless as
            select 'a' as customer, i as order_id, 5 as amount, 'infinity'::date as ends_on,
            case i when 1 then 'infinity' else (date '2024-01-01' + i)::timestamptz end as placed
            from generate_series(1, 4) as i""")
        db.commit()
    found = read(postgres, table="endless")
    assert (found["spending"], found.excluded) == ({"a": 15}, {"no date": (1, 5)})


@pytest.mark.parametrize("stray", ["CQ1000000", "XFD3", "A1048576"])
def test_a_stray_cell_far_from_the_table_costs_nothing(read, tmp_path, stray):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["customer", "order", "date", "amount"])
    for order in range(50):
        sheet.append(["a", order, datetime.date(2024, 1, 1), 2])
    sheet[stray] = "check this"
    book.save(path := tmp_path / "orders.xlsx")
    held = fastexcel.read_excel(compact_workbook(path, "orders")).load_sheet(0)
    assert held.width * held.height < 2000
    assert read(path)["spending"] == {"a": 100}


def test_the_widest_table_is_read(read):
    header = "customer,order,date,amount" + "".join(f",x{i}" for i in range(1996))
    assert read(f"{header}\na,1,2024-01-01,5{',1' * 1996}\n")["spending"] == {"a": 5}


@pytest.mark.parametrize("above", ["", '"Sales\nreport",,,\n'])
def test_a_line_break_in_the_header_costs_no_row(read, above):
    header = 'customer,"Order\nNo","Order\r\nDate",amount\n'
    found = read(f"{above}{header}a,1,2024-01-01,5\n,2,2024-01-02,6\n")
    assert (found["spending"], found.lines) == ({"a": 5}, {"no customer id": [5 + 2 * bool(above)]})


@pytest.mark.parametrize("name", ["date", "created_at"])
def test_a_folder_adds_a_column_but_replaces_none(read, tmp_path, name):
    (folder := tmp_path / "date=2025-06-01" / "country=New%20Zealand").mkdir(parents=True)
    orders = pd.DataFrame({"customer": ["a", "b"], name: ["2024-01-01", "2024-01-31"], "total": 5})
    orders.to_parquet(folder / "orders.parquet")
    found = read(tmp_path, keep="country")
    assert (found["recency"], found["country"]["a"]) == ({"a": 30, "b": 0}, "New Zealand")


def test_ids_are_the_same_with_and_without_a_point_and_zero(read):
    early = "".join(f"{1000 + i % 2},{i},2024-01-01,1\n" for i in range(2100))
    assert read(f"customer,order,date,amount\n{early}1001.0,x,2024-01-01,1\n").ids == [
        "1000",
        "1001",
    ]
    assert read("customer_id,order,amount\n1.0,1,5\n1.1,2,5\n1,3,5\n").ids == ["1", "1.0", "1.1"]


def dated(spelling, days):
    rows = "".join(f"a,{i},{day.strftime(spelling)},5\n" for i, day in enumerate(days))
    return f"customer,order,date,amount\n{rows}"


@pytest.mark.parametrize("spelling", ["%y-%m-%d", "%y/%m/%d %H:%M", "%d.%m.%y"])
def test_a_short_year_is_found_at_either_end(read, spelling):
    found = read(dated(spelling, pd.date_range("2023-11-01", "2024-03-30")))
    assert str(found.customers.as_of) == "2024-03-30"


def test_a_short_year_that_could_be_at_either_end_is_refused(read):
    with pytest.raises(InputError, match="--date-format %y-%m-%d or %d-%m-%y"):
        read(dated("%y-%m-%d", pd.date_range("2024-01-01", "2024-01-20")))
