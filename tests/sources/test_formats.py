"""Every kind of source gives the same customers, and is left as it was."""

import io
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import closing

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from segmentry.errors import InputError, PassingError
from segmentry.sources.readers import postgres as server

SPENDING = {"007": 3.734, "7": 4.125}


@pytest.fixture
def frame():
    days = pd.to_datetime(["2024-01-02", "2024-02-01", "2024-03-04"])
    return pd.DataFrame(
        {"customer": ["007", "007", "7"], "date": days, "amount": [1.234, 2.5, 4.125]}
    )


def test_tables_in_memory(read, frame):
    for table in (frame.set_index("customer"), pl.from_pandas(frame), pa.table(frame)):
        assert read(table)["spending"] == SPENDING
    assert read(frame.assign(customer=[1, "a", None]))["spending"] == {"1": 1.234, "a": 2.5}
    assert read(frame.assign(customer=[1.0, 1.0, None])).ids == ["1"]


def test_files_by_their_bytes_whatever_their_names(read, frame, tmp_path, monkeypatch):
    frame.to_parquet(tmp_path / "it's [1]*.dat")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True, date_format="iso")
    frame[:2].to_parquet(tmp_path / "part1.parquet")
    frame[2:][["amount", "date", "customer"]].to_csv(tmp_path / "part2.csv", index=False)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(frame.to_csv().encode())))
    for source in (tmp_path / "it's [1]*.dat", tmp_path / "a.jsonl", f"{tmp_path}/part*", "-"):
        assert read(source)["spending"] == SPENDING


def test_the_sheet_with_the_data_is_found(read, frame, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "shop.xlsx") as book:
        pd.DataFrame({"About": ["Made by Kim"] * 9}).to_excel(book, sheet_name="Notes")
        frame.assign(amount=[1.234, 2.125, 4.125]).to_excel(
            book, sheet_name="Data", startrow=2, startcol=1, index=False
        )
    assert read(path)["spending"] == {"007": 3.359, "7": 4.125}
    with pytest.raises(InputError, match='Did you mean "Data"'):
        read(path, sheet="Daat")


@pytest.mark.parametrize("kind", ["duckdb", "sqlite"])
def test_a_database_gives_a_table_or_query_and_is_never_changed(read, frame, tmp_path, kind):
    path = tmp_path / "shop.db"
    with closing({"duckdb": duckdb, "sqlite": sqlite3}[kind].connect(path)) as db:
        db.execute("create table lines (customer text, date text, amount double)")
        db.executemany(
            "insert into lines values (?, ?, ?)", frame.astype({"date": str}).to_numpy().tolist()
        )
        db.execute("create table head as select * from lines")
        db.commit()
    before = path.read_bytes()
    with pytest.raises(InputError, match='"head" and "lines"'):
        read(path)
    assert read(path, table="LINES")["spending"] == SPENDING
    assert read(path, query="select * from lines where amount > 3;").ids == ["7"]
    for wrong in ("delete from lines", "selec"):
        with pytest.raises(InputError):
            read(path, query=wrong)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "lock", ["duckdb.connect(path)", "sqlite3.connect(path); db.execute('begin exclusive')"]
)
def test_a_locked_file_is_a_passing_fault(read, tmp_path, lock):
    path, module = tmp_path / "shop.db", lock.split(".")[0]
    code = f"import {module}; path = {str(path)!r}"
    code += f"; {module}.connect(path).execute('create table t (x int)')"
    code += f"; db = {lock}; print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1) as writer:
        writer.stdout.readline()
        try:
            with pytest.raises(PassingError, match="locked"):
                read(path)
        finally:
            writer.communicate(b"\n")


def test_postgres_types_cross_intact(read, postgres):
    with server.connect(postgres) as db, db.cursor() as cursor:
        cursor.execute("""create table typed_orders as
            select md5((i % 2)::text)::uuid as customer_id,
            timestamptz '2024-01-01 12:00Z' + i * interval '1 day' as created_at,
            1.125::numeric(9, 3) as amount, '{}'::jsonb as extra from generate_series(1, 4) as i""")
        db.commit()
    found = read(postgres, table="typed_orders")
    assert list(found["spending"].values()) == [2.25, 2.25]
    assert found.ids[0] == "c4ca4238-a0b9-2382-0dcc-509a6f75849b"
    assert server.split_password(postgres)[1] not in str(found.everything())
    query = "select 12345678901234567890::numeric as customer, 1234.5::money as amount"
    assert read(postgres, query=query, rows="orders")["spending"] == {
        "12345678901234567890": 1234.5
    }
    with pytest.raises(InputError, match="no rows"):
        read(postgres, query=query + " where false")


def test_postgres_errors_never_hold_the_password(read, postgres, free_port):
    bare, password = server.split_password(postgres)
    closed = f"{postgres.rpartition(':')[0]}:{free_port()}/postgres"
    for url, query, kind in (
        (postgres.replace(password, password + "x"), "select 1", InputError),
        (f"{bare}?password={password}", "select * from nowhere", InputError),
        (postgres, "select 1 / (200000 - i) as x from generate_series(1, 200000) i", InputError),
        (postgres, "select pg_terminate_backend(pg_backend_pid())", PassingError),
        (closed, "select 1", PassingError),
    ):
        with pytest.raises(kind) as caught:
            read(url, query=query)
        assert password not in "".join(traceback.format_exception(caught.value))
        assert password not in str(caught.value.__context__)


def test_ctrl_c_stops_a_query_and_leaves_no_files(read, tmp_path, monkeypatch):
    duckdb.connect(path := tmp_path / "shop.duckdb").close()
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    timer = threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            read(path, query="select sum(hash(range)) from range(1000000000000)")
    finally:
        timer.cancel()
    assert not list(scratch.glob("segmentry-*"))
