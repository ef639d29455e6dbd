"""A shop in four tables reads as its flat export does, and a join changes no money."""

import json
import random
import sqlite3
import tomllib
from contextlib import closing

import duckdb
import pandas as pd
import pytest

import segmentry
from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.readers import delimited
from segmentry.sources.readers import postgres as server
from segmentry.sources.reading import open_source


def invent():
    draw = random.Random(0)
    customers = pd.DataFrame(
        {"customer_id": range(1, 31), "name": [f"N{i}" for i in range(30)], "status": "deleted"}
        | {"created_at": "2019-05-05", "total_spent": 1.0, "country": list("AB") * 15}
    )
    products = pd.DataFrame(
        {"product_id": [f"P{i}" for i in range(6)], "name": list("uvwxyz"), "status": "draft"}
        | {"category": ["Tea", "Pots"] * 3, "price": [2.5, 4, 7.25, 10, 12, 30]}
    )
    orders = pd.DataFrame(
        (i, draw.randint(1, 30), f"2024-0{draw.randint(1, 9)}-1{draw.randrange(9)}")
        for i in range(100, 220)
    ).set_axis(["order_id", "customer_id", "created_at"], axis=1)
    lines = pd.DataFrame(
        (order, product, draw.randint(1, 3))
        for order in orders.order_id
        for product in draw.sample(list(products.product_id), draw.randint(1, 3))
    ).set_axis(["order_id", "product_id", "quantity"], axis=1)
    flat = lines.merge(products[["product_id", "category", "price"]]).merge(orders)
    return orders, lines, products, customers, flat.assign(value=flat.quantity * flat.price)


ORDERS, LINES, PRODUCTS, CUSTOMERS, FLAT = invent()
TOTALS = ORDERS.assign(total=FLAT.groupby("order_id").value.sum().to_numpy())
PRICED = FLAT[["order_id", "product_id", "quantity", "price"]]
SPENDING = {str(who): spent for who, spent in FLAT.groupby("customer_id").value.sum().items()}
FREQUENCY = {str(who): n for who, n in ORDERS.groupby("customer_id").size().items()}
BY_CATEGORY = FLAT.groupby("category").value.sum().to_dict()


@pytest.fixture
def save(tmp_path):
    def to_files(**tables):
        for name, table in tables.items():
            table.to_csv(tmp_path / f"{name}.csv", index=False)
        return [tmp_path / f"{name}.csv" for name in tables]

    return to_files


def check(*sources, category="category", **options):
    """Asserts that sources give the shop's customers and categories."""
    with open_source(sources, SourceSettings(**options)) as source:
        found = source.customers()
        mix = source.lines().aggregate(f'"{category}", sum(amount)::double').fetchall()
    ids = found.roster["customer_id"].to_pylist()
    assert dict(zip(ids, found.roster["spending"].to_pylist(), strict=True)) == SPENDING
    assert dict(zip(ids, found.values["frequency"].to_pylist(), strict=True)) == FREQUENCY
    assert (dict(mix), str(found.as_of)) == (BY_CATEGORY, ORDERS.created_at.max())
    assert set(found.excluded["reason"].to_pylist()) <= {"also in another file"}


@pytest.mark.parametrize(("orders", "lines"), [(ORDERS, LINES), (TOTALS, PRICED)])
def test_files_of_one_export_are_joined_unasked(save, orders, lines):
    check(*save(products=PRODUCTS, order_lines=lines, customers=CUSTOMERS, orders=orders))


@pytest.mark.parametrize("first", ["lines", "customers"])
def test_any_table_may_be_named_first(save, first, monkeypatch):
    monkeypatch.setattr(delimited, "STREAM_ABOVE_BYTES", 0)
    tables = {"products": PRODUCTS, "lines": LINES, "customers": CUSTOMERS, "orders": TOTALS}
    source, *others = save(**{first: tables.pop(first)}, **tables)
    check(source, join=others)


def test_keys_may_be_called_id_or_be_told(save):
    files = save(
        orders=TOTALS.rename(columns={"order_id": "id"}),
        items=PRICED.assign(id=range(len(PRICED))),
        products=PRODUCTS.rename(columns={"product_id": "id"}),
        catalogue=PRODUCTS.rename(columns={"product_id": "article"}),
    )
    check(*files[:3])
    check(files[0], join=[files[1], f"{files[3]}:product_id=article"])
    with pytest.raises(InputError, match="FILE:KEY"):
        check(*files[:2], files[3])


def test_a_total_is_divided_among_its_lines_and_stays_whole(write, read):
    orders = write(
        "order_id,customer,date,total,refunded\n1,a,2024-01-01,10,4\n2,b,2024-01-02,7,0\n"
        "3,c,2024-01-03,27,0\n"
    )
    lines = write(
        "order_id,sku,qty,price,discount\n1,x,1,3,0\n1,y,1,3,0\n1,z,1,3,0\n"
        "3,x,1,10,0.5\n3,y,2,11,0\n9,x,1,3,0\n"
    )
    found = read(orders, join=lines)
    assert (found["spending"], found.total) == (read(orders)["spending"], 44)
    assert "for 1 of the orders and 1 of the lines" in found.notes
    with open_source([orders], SourceSettings(join=lines)) as source:
        of_c = source.lines().filter("customer_id = 'c'").order("sku").select("amount").fetchall()
    assert of_c == [(5,), (22,)]


def test_lines_without_an_order_are_accounted_for(save, read):
    stray = pd.DataFrame([[999, "P1", 1, 4.0]], columns=PRICED.columns)
    found = read(*save(orders=ORDERS, lines=pd.concat([PRICED, stray])))
    assert (found["spending"], found.total) == (SPENDING, FLAT.value.sum() + 4)
    assert found.lines == {"no date": [len(PRICED) + 2]}


def test_rows_without_a_partner_keep_their_money_and_are_counted(save, read):
    flat, products = save(sales=FLAT.drop(columns=["category", "value"]), products=PRODUCTS[1:])
    found = read(flat, join=products)
    assert found["spending"] == SPENDING
    assert f"{sum(FLAT.product_id == 'P0')} of the {len(FLAT)} rows with that key." in found.notes


def test_a_row_with_no_key_is_not_said_to_lack_a_partner(save, read):
    guests = TOTALS.assign(customer_id=TOTALS.customer_id.astype(str).mask(TOTALS.index < 5))
    buyers = CUSTOMERS[CUSTOMERS.customer_id.isin(TOTALS.customer_id[5:])]
    orders, customers = save(orders=guests, customers=buyers)
    notes = read(orders, join=customers).notes
    assert "customers.csv was joined" in notes
    assert "No partner" not in notes


def test_a_key_that_repeats_is_refused_unless_the_rows_are_copies(save):
    flat = FLAT.drop(columns=["category", "value"])
    source, copies, other, payments = save(
        sales=flat,
        copies=pd.concat([PRODUCTS, PRODUCTS]),
        other=pd.concat([PRODUCTS, PRODUCTS[:1].assign(category="Cups")]),
        payments=PRICED[["order_id", "price"]].rename(columns={"price": "paid"}),
    )
    check(source, join=copies)
    with pytest.raises(InputError, match=r'"product_id".*other.csv line 8.*multiply'):
        check(source, join=other)
    with pytest.raises(InputError, match="multiply"):
        check(source, join=payments)


def test_equal_lines_count_each_and_their_orders_refund_once(read):
    orders = "order_id,customer,date,refunded_amount\n1,a,2024-01-01,3\n2,b,2024-01-01,0\n"
    found = read(orders, "order_id,sku,total\n1,x,5\n1,y,5\n2,x,4\n2,y,4\n")
    assert found["spending"] == {"a": 7, "b": 8}


def test_a_cell_that_cannot_be_read_is_named_in_its_own_file(save, read):
    lines = PRICED.assign(price=["lots"] * 9 + list(PRICED.price[9:]))[::-1]
    with pytest.raises(InputError, match=r"orders.csv line 2 and lines.csv line \d{3}: .price"):
        read(*save(orders=ORDERS, lines=lines))


def test_two_exports_of_orders_are_not_joined(read):
    with pytest.raises(InputError, match="same columns"):
        read(
            "order,customer,date,amount\n1,a,2024-01-01,3\n",
            "order,client,day,total\n1,a,2024-01-01,3\n",
        )


def test_overlapping_months_count_once(save):
    lines = FLAT[["order_id", "category", "quantity", "price"]]
    early, late = lines[lines.order_id < 180], lines[lines.order_id >= 160]
    check(*save(orders_1=TOTALS[:80], orders_2=TOTALS[60:], lines_1=early, lines_2=late))


@pytest.mark.parametrize("orders", [ORDERS, TOTALS], ids=["no total", "total"])
def test_lists_of_lines_are_unnested(tmp_path, orders):
    lines = FLAT.set_index("order_id")[["category", "quantity", "price"]]
    nested = [
        order
        | {"line_items": lines.loc[[order["id"]]].to_dict("records")}
        | {"shipping_lines": [{"title": "Post", "price": 3}]}
        for order in orders.rename(columns={"order_id": "id"}).to_dict("records")
    ]
    (path := tmp_path / "orders.json").write_text(json.dumps({"orders": nested}))
    check(path)
    check(pd.DataFrame(nested))


def test_a_query_sees_each_file_as_a_table(save):
    files = save(**{"orders": ORDERS, "order-lines": LINES, "products": PRODUCTS})
    query = """select order_id, customer_id, created_at, category, quantity * price as amount
        from orders join order_lines using (order_id) join products using (product_id)
        where created_at >= date '2020-01-01'"""
    check(*files, query=query)
    with pytest.raises(InputError, match='The tables are "order-lines", "orders" and "products"'):
        check(*files, query="select * from sales")


TABLES = {"orders": TOTALS, "order_items": LINES, "products": PRODUCTS, "customers": CUSTOMERS}


@pytest.mark.parametrize("kind", ["duckdb", "sqlite", "xlsx"])
def test_a_database_or_workbook_joins_its_own_tables(tmp_path, kind):
    path = tmp_path / f"shop.{kind}"
    if kind == "xlsx":
        with pd.ExcelWriter(path) as book:
            for name, table in TABLES.items():
                table.to_excel(book, sheet_name=name, index=False)
    else:
        with closing({"duckdb": duckdb, "sqlite": sqlite3}[kind].connect(path)) as db:
            for name, table in TABLES.items():
                db.from_df(table).create(name) if kind == "duckdb" else table.to_sql(
                    name, db, index=False
                )
        check(path)
    if kind != "sqlite":
        check(path, sheet="orders" if kind == "xlsx" else None, join=["order_items", "products"])


def test_postgres_joins_its_own_tables(postgres):
    with server.connect(postgres) as db, db.cursor() as cursor:
        cursor.execute("create schema joined")
        for name, table in TABLES.items():
            cursor.adbc_ingest(name, table, db_schema_name="joined")
        db.commit()
    check(postgres, table="joined.orders", join=["joined.order_items", "joined.products"])


def test_chinook_needs_no_query(shared):
    path = shared / "transactions" / "chinook.sqlite"
    with closing(sqlite3.connect(path)) as db:
        genres = db.execute("""select Genre.Name, round(sum(Line.UnitPrice * Quantity), 2)
            from InvoiceLine as Line join Track using (TrackId) join Genre using (GenreId)
            group by 1""").fetchall()
    with open_source([path], SourceSettings()) as source:
        assert source.customers().totals["amount"].to_pylist() == [2328.60]
        assert dict(source.lines().aggregate("Genre, sum(amount)::double").fetchall()) == dict(
            genres
        )


def test_a_join_is_inherited_scored_with_and_protected(cli, save, tmp_path, monkeypatch):
    save(orders=ORDERS, lines=LINES, products=PRODUCTS)
    cli("run", "orders.csv", "--join", "lines.csv", "--join", "products.csv:product_id", "-k", 2)
    assert "overwrite" in cli("export", "--to", "products.csv", status=2)
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    scores = segmentry.score("../orders.csv", out="../segments")
    assert scores.set_index("customer_id").spending.to_dict() == SPENDING
    assert "lines.csv" in cli("run", "../orders.csv", "--out", "../segments", "--force")


def test_a_config_files_joins_are_relative_to_it(save, tmp_path):
    save(orders=ORDERS, lines=PRICED)
    (config := tmp_path / "shop.toml").write_text('source = "orders.csv"\njoin = "lines.csv"\n')
    result = segmentry.segment(config=config, k=2)
    assert result.customers.set_index("customer_id").spending.to_dict() == SPENDING


def test_init_writes_joins_that_can_be_moved_with_the_file(cli, save, tmp_path):
    save(orders=ORDERS, lines=PRICED)
    cli("init", "orders.csv", "--join", "lines.csv")
    assert tomllib.loads((tmp_path / "segmentry.toml").read_text())["join"] == ["lines.csv"]


def test_frames_are_joined_and_must_be_passed_again(tmp_path):
    joins = [LINES, (PRODUCTS, "product_id")]
    segmentry.segment(ORDERS, join=joins, k=2, out=tmp_path)
    assert segmentry.score(ORDERS, join=joins, out=tmp_path).spending.sum() == FLAT.value.sum()
    with pytest.raises(InputError, match="table in memory"):
        segmentry.score(ORDERS, out=tmp_path)


def test_a_password_in_a_join_is_neither_stored_nor_shown():
    with pytest.raises(InputError, match="PGPASSWORD") as caught:
        segmentry.segment(ORDERS, join="postgresql://shop:secret@127.0.0.1/shop#lines")
    assert "secret" not in str(caught.value)
