"""The exported SQL gives the stored labels, in real databases."""

import getpass
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from functools import cache

import duckdb
import jinja2
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sqlglot
from adbc_driver_postgresql import dbapi

import segmentry
from segmentry import InputError, export, segment
from segmentry.flows.demo_shop import write_orders
from segmentry.store.warehouse.dialects import (
    DIALECTS,
    dialect_named,
    parsed,
    refuse_untranslatable,
)

RUN = ["duckdb", "postgres", "mysql", "sqlite"]
AWKWARD_NAME = "It's \\ {{ best }} {# 100%"


@pytest.fixture(scope="module")
def mariadb(require, tmp_path_factory):
    """Sends statements to a MariaDB server that listens only on a socket in its own folder."""
    server = shutil.which("mariadbd") or shutil.which("mariadbd", path="/usr/sbin")
    require(server, "MariaDB is not installed")
    home = tmp_path_factory.mktemp("maria")
    options = ["--no-defaults", "--socket=socket"]
    settings = [f"--datadir={home}", f"--user={getpass.getuser()}", "--skip-networking"]
    settings += [
        "--skip-grant-tables",
        "--innodb-log-file-size=4M",
        "--character-set-server=utf8mb4",
    ]
    with subprocess.Popen(
        [server, *options, *settings], cwd=home, stderr=subprocess.DEVNULL
    ) as process:

        def send(text):
            command = ["mariadb", *options, "--batch", "--raw", "--skip-column-names"]
            done = subprocess.run(command, input=text, cwd=home, text=True, capture_output=True)
            assert not done.returncode, done.stderr[-500:]
            return [line.split("\t") for line in done.stdout.splitlines()]

        try:
            while not (home / "socket").exists():
                assert process.poll() is None
                time.sleep(0.05)
            send("create database shop")
            yield lambda text: send(f"use shop; {text}")
        finally:
            process.kill()


def in_mysql(send, rows, query):
    def value(cell):
        return "null" if pd.isna(cell) else "'" + str(cell).replace("'", "''") + "'"

    kinds = {"f": "double", "i": "bigint", "M": "datetime(6)"}
    columns = [f"`{n}` {kinds.get(kind.kind, 'varchar(80)')}" for n, kind in rows.dtypes.items()]
    values = ", ".join(f"({', '.join(map(value, row))})" for row in rows.itertuples(index=False))
    create = f"create or replace table given ({', '.join(columns)})"
    return send(f"{create}; insert into given values {values}; {query}")


@pytest.fixture(params=RUN)
def warehouse(request):
    """A dialect, and a function that loads a frame as the table `given` and answers a query."""

    def answer(rows, query):
        if request.param == "mysql":
            return in_mysql(request.getfixturevalue("mariadb"), rows, query)
        if request.param == "duckdb":
            return duckdb.connect().register("given", rows).execute(query).fetchall()
        if request.param == "sqlite":
            with closing(sqlite3.connect(":memory:")) as connection:
                rows.to_sql("given", connection, index=False)
                return connection.execute(query).fetchall()
        with dbapi.connect(request.getfixturevalue("postgres")) as db, db.cursor() as cursor:
            cursor.adbc_ingest(
                "given", pa.Table.from_pandas(rows, preserve_index=False), temporary=True
            )
            cursor.execute(query)
            return cursor.fetchall()

    return request.param, answer


def shop(folder):
    """The demo's orders, with refunds and guests, and statuses and spellings of their own."""
    write_orders(folder / "orders.parquet", customers=400, seed=2)
    orders = pd.read_parquet(folder / "orders.parquet").astype({"amount": float})
    orders["order_date"] = pd.to_datetime(orders["order_date"])
    by_order = np.random.default_rng(0).choice(
        ["Paid"] * 12 + ["Cancelled", "Refunded"], len(orders)
    )
    status = np.where(orders["amount"] < 0, "Paid", by_order[pd.factorize(orders["order_id"])[0]])
    return orders.assign(Status=status).rename(
        columns={"customer_id": "Customer ID", "category": "Category"}
    )


RUNS = {
    "markets": {"per": "country", "window_days": 400, "where": "category <> 'Furniture'", "k": 2},
    "measures": {
        "measures": {
            "large": "count(*) filter (amount > 40) / count(*)",
            "typical": "avg(amount) filter (amount > 0)",
            "kinds": "count(distinct category) + sum(amount) filter (category = 'None') ",
        },
        "features": "order_value,tenure,days_between_orders,category_share_kitchen,"
        "large,typical,kinds",
        "missing": "median",
        "k": 4,
    },
}


@pytest.fixture(scope="module", params=[*RUNS, "customers"])
def stored(request, tmp_path_factory):
    """A source, its output folder, and its customers as the run stored them."""
    out = tmp_path_factory.mktemp(request.param)
    if request.param == "customers":
        values = np.random.default_rng(0).lognormal(3, 1, (200, 2)).round(2)
        source = pd.DataFrame(values, columns=["Income (k$)", "rank"]).assign(
            customer_id=range(200)
        )
        source.loc[0, "rank"] = np.nan
        options = {"features": ["Income (k$)", "rank"], "k": 3}
    else:
        source, options = shop(out), RUNS[request.param]
    segment(source, out=out, k_max=4, horizon=0, **options)
    segmentry.rename(1, AWKWARD_NAME, out=out)
    return source, out, segmentry.query("from current_customers", out=out)


@cache
def exported(out, name, dialect):
    export(out / name, dialect=dialect, out=out)
    text = (out / name).read_text()
    return jinja2.Template(text).render(ref=lambda name: "given") if "dbt" in name else text


def test_the_expression_gives_the_stored_labels(stored, warehouse):
    (_, out, customers), (dialect, answer) = stored, warehouse
    rows = customers.select_dtypes("number").assign(market=customers["market"].astype("str"))
    for named in (dialect, None) if dialect != "sqlite" else (dialect,):
        query = f"select segment_id, coalesce({exported(out, 'model.sql', named)}, 0) from given"
        found = [(int(stored), int(scored)) for stored, scored in answer(rows, query)]
        assert len({scored for _, scored in found}) > 3
        # A median fills the features of a customer with no purchase, whom a run puts in 0.
        assert [pair for pair in found if pair[0] != pair[1] and pair[0]] == []


def test_the_dbt_model_gives_the_stored_labels_from_the_source(stored, warehouse):
    (source, out, customers), (dialect, answer) = stored, warehouse
    rows = answer(source, exported(out, "model.dbt.sql", dialect))
    expected = customers[["customer_id", "segment_id", "segment_name"]].itertuples(index=False)
    assert {(str(row[0]), int(row[-2]), row[-1]) for row in rows} == set(map(tuple, expected))


@pytest.mark.parametrize("dialect", sorted(DIALECTS.keys() - RUN))
def test_the_other_dialects_parse(stored, dialect):
    model = sqlglot.parse_one(exported(stored[1], "model.dbt.sql", dialect), read=DIALECTS[dialect])
    assert model.named_selects[-2:] == ["segment_id", "segment_name"]


def test_what_a_database_cannot_compute_is_refused():
    median = parsed("median(amount)", "A feature")
    refuse_untranslatable(median, "postgres", "A feature")
    with pytest.raises(InputError, match=r"A feature has MEDIAN.*sqlite"):
        refuse_untranslatable(median, "sqlite", "A feature")
    with pytest.raises(InputError, match="There are: duckdb"):
        dialect_named("oracle")
