import csv

import duckdb
import openpyxl
import pandas as pd
import pytest
from adbc_driver_postgresql import dbapi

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
