import csv
import datetime
import resource

import duckdb
import fastexcel
import openpyxl
import pandas as pd
import pytest
from adbc_driver_postgresql import dbapi

from segmentry import SegmentryError, export

AWKWARD = ["=1+1", "{=1+1}", "@SUM(A1)", "00123", "<b>x</b>", "http://example.com", 'a,"b"']


@pytest.fixture
def stored(cli, groups):
    customers = pd.read_parquet(groups({"a": (30, 60, 10), "b": (20, 20, 30)}))
    customers.loc[: len(AWKWARD) - 1, "customer_id"] = AWKWARD
    customers.assign(email="-2+3", segment_id="theirs").to_parquet("customers.parquet")
    cli("run", "customers.parquet", "--keep", "email,segment_id")


@pytest.mark.usefixtures("stored")
def test_text_stays_text_in_spreadsheets(cli, tmp_path):
    cli("export", "--to", "list.xlsx")
    cells = [row[0] for row in openpyxl.load_workbook("list.xlsx").active.iter_rows(min_row=2)]
    assert {cell.data_type for cell in cells} == {"s"}
    assert set(AWKWARD) <= {cell.value for cell in cells}
    assert not any(cell.hyperlink for cell in cells)

    cli("export", "--to", "list.csv")
    rows = list(csv.DictReader((tmp_path / "list.csv").read_text().splitlines()))
    assert {"'=1+1", "'@SUM(A1)", "00123", 'a,"b"'} <= {row["customer_id"] for row in rows}
    assert {(row["email"], row["segment_id_source"]) for row in rows} == {("'-2+3", "theirs")}


CELLS = {
    "repeat('é', 40000)": "é" * 32767,
    "repeat('😀', 20000)": "😀" * 16383,
    "12345678901234567": "12345678901234567",
    "-123456789012345": -123456789012345,
    "1.25::decimal(38, 2)": 1.25,
    "0.1::float": 0.1,
    "1e-7": 1e-7,
    "null::text": None,
    "true": True,
    "date '2024-02-29'": datetime.datetime(2024, 2, 29),
    "timestamp '2024-02-29 13:14:15'": datetime.datetime(2024, 2, 29, 13, 14, 15),
    "date '1899-01-01'": "1899-01-01",
    "'infinity'::date": "infinity",
    "' a&b <c> ]]> '": " a&b <c> ]]> ",
}


@pytest.mark.usefixtures("released")
def test_a_sheet_holds_each_value_or_as_much_as_excel_can(cli, caplog):
    odd = "'a' || chr(1) || chr(13) || chr(10) || '_x0041_'"
    cli("query", f"select {', '.join(CELLS)}, {odd} as odd", "--to", "q.xlsx", "--out", "table")
    _, row = openpyxl.load_workbook("q.xlsx").active.iter_rows(values_only=True)
    assert list(row[:-1]) == list(CELLS.values())
    assert "cut short in 1 of the rows" in caplog.text
    sheet = fastexcel.read_excel("q.xlsx").load_sheet(0).to_arrow()
    assert sheet["odd"].to_pylist() == ["a\x01\r\n_x0041_"]


@pytest.mark.usefixtures("released")
@pytest.mark.parametrize("name", ["list.csv", "list.parquet", "list.xlsx"])
def test_a_full_disk_is_named_and_leaves_the_last_export(cli, tmp_path, name):
    (tmp_path / name).write_text("last week")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
    try:
        with pytest.raises(SegmentryError, match=f"Cannot write {name}.*Make room"):
            export(name, out="monthly")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (tmp_path / name).read_text() == "last week"


@pytest.mark.usefixtures("stored")
def test_one_segment_is_exported_by_id_or_name(cli):
    cli("rename", 2, "Small ones")
    for segment in (2, "small ONES"):
        cli("export", "--to", "it's here/list.parquet", "--segment", segment)
        assert duckdb.read_parquet("it's here/list.parquet").count("*").fetchall() == [(20,)]
    for several in (["--segment", "1,2"], ["--segment", 1, "--segment", "Small ones"]):
        assert len(cli("export", "--to", "-", *several).splitlines()) == 51
    assert "2 Small ones" in cli("export", "--to", "list.csv", "--segment", 9, status=2)
    assert ".xlsx" in cli("export", "--to", "list.duckdb", status=2)


@pytest.mark.usefixtures("stored")
def test_postgres_export_replaces_only_its_own_table(cli, postgres):
    with dbapi.connect(postgres, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.execute("create table theirs as select 1 as precious")
        assert "--table" in cli("export", "--to", postgres, "--table", "theirs", status=2)
        cli("export", "--to", postgres, "--table", 'public.my "list"')
        cursor.execute('create view on_top as select count(*) from "my ""list"""')
        cli("export", "--to", postgres, "--table", 'my "list"', "--segment", 2)
        cursor.execute("select * from on_top, theirs")
        assert cursor.fetchall() == [(20, 1)]


@pytest.mark.usefixtures("stored")
def test_postgres_export_follows_a_change_of_columns(cli, postgres):
    cli("export", "--to", postgres, "--table", "changing")
    customers = pd.read_parquet("customers.parquet")
    customers.assign(city="Leeds").to_parquet("customers.parquet")
    cli("run", "customers.parquet", "--keep", "city")
    cli("export", "--to", postgres, "--table", "changing")
    with dbapi.connect(postgres) as connection, connection.cursor() as cursor:
        cursor.execute("select city, email, count(*) from changing group by 1, 2")
        assert cursor.fetchall() == [("Leeds", None, 50)]
