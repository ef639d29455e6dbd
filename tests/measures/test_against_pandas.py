"""Built-in measures and the user's own equal a plain computation in pandas."""

import sqlite3
from contextlib import closing

import four_tables
import numpy as np
import pandas as pd
import pytest
import shops

from segmentry.settings.run import Settings
from segmentry.sources.reading import open_source

OWN = {"items": "sum(quantity)", "late": "sum(amount) filter (date > as_of - 90) / sum(amount)"}


def measured(source, **options):
    with open_source([source], Settings.parse({"measures": OWN} | options)) as opened:
        customers = opened.customers()
    found = customers.values.to_pandas().set_index(customers.roster["customer_id"].to_pandas())
    return found[customers.roster["reason"].is_null().to_numpy()]


def by_pandas(lines, as_of=None, window_days=None, category=None):
    """From lines with a customer, order, date, amount and quantity, and whatever else they have."""
    day = lines.date.dt.normalize()
    as_of = pd.Timestamp(as_of or day.max())
    lines = lines[(day <= as_of) & (day > as_of - pd.Timedelta(days=window_days or 9999))]
    lines = lines.assign(customer=lines.customer.astype(str))
    bought = lines[lines.amount > 0]

    def total(values):
        return values.groupby(lines.customer).sum()

    spending, gross = total(lines.amount), total(lines.amount.clip(lower=0))
    days = bought.groupby(["customer", "order"]).date.min().dt.normalize().groupby("customer")
    found = {
        "items": total(lines.quantity),
        "late": total(lines.amount * (lines.date > as_of - pd.Timedelta(days=90))) / spending,
        "return_rate": 1 - spending / gross,
        "distinct_products": bought.groupby("customer")["product"].nunique(),
        "days_between_orders": (days.max() - days.min()).dt.days / (days.size() - 1),
    }
    if "discount" in lines:
        found["discount_share"] = total(lines.amount.clip(lower=0) * (lines.discount > 0)) / gross
        found["margin"] = total(lines.profit) / spending
    if category:
        name, value = category
        found[name] = total(lines.amount * (lines.category == value)) / spending
    return pd.DataFrame(found)


def assert_equal(found, expected, but_for=()):
    assert len(found) > 50
    for name, values in expected.drop(columns=list(but_for)).loc[found.index].items():
        np.testing.assert_allclose(found[name], values, rtol=1e-6, atol=1e-6, err_msg=name)


@pytest.mark.parametrize("period", [{}, {"as_of": "2017-06-30", "window_days": 365}])
def test_superstore(shared, period):
    path = shared / "transactions" / "superstore.csv"
    rows = pd.read_csv(path, encoding_errors="replace").rename(columns=str.lower)
    lines = rows.assign(
        customer=rows["customer id"],
        order=rows["order id"],
        date=pd.to_datetime(rows["order date"]),
        amount=rows.sales,
        product=rows["product name"],
    )
    share = "category_share_office_supplies"
    expected = by_pandas(lines, **period, category=(share, "Office Supplies"))
    assert_equal(measured(path, features=["spending", share], **period), expected)


def test_online_retail(shared):
    path = shared / "transactions" / "online_retail.parquet"
    rows = pd.read_parquet(path).dropna(subset="CustomerID")
    lines = pd.DataFrame(
        {
            "customer": rows.CustomerID.astype(float).astype(int),
            "order": rows.InvoiceNo,
            "date": pd.to_datetime(rows.InvoiceDate),
            "amount": rows.Quantity * rows.UnitPrice,
            "quantity": rows.Quantity,
            "product": rows.Description,
        }
    )
    found, expected = measured(path), by_pandas(lines)
    assert_equal(found, expected, but_for=["days_between_orders"])
    # An order that a refund reverses is no purchase, which the plain count does not know.
    assert_equal(found[found.return_rate == 0], expected)


def test_chinook(shared):
    path = shared / "transactions" / "chinook.sqlite"
    query = """select CustomerId, InvoiceId, InvoiceDate, InvoiceLine.UnitPrice, Quantity,
        Track.Name as Track, Genre.Name as Genre
        from Invoice join InvoiceLine using (InvoiceId) join Track using (TrackId)
        join Genre using (GenreId)"""
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as database:
        lines = pd.read_sql(query, database, parse_dates=["InvoiceDate"])
    lines.columns = ["customer", "order", "date", "price", "quantity", "product", "category"]
    lines["amount"] = lines.price * lines.quantity
    expected = by_pandas(lines, category=("genre_share_rock", "Rock"))
    assert_equal(measured(path, query=query, features="genre_share_rock"), expected)


@pytest.mark.parametrize("period", [{}, {"as_of": "2025-08-15", "window_days": 200}])
def test_a_shop_in_four_tables(tmp_path, period):
    tables = four_tables.tables(shops.orders("retail", customers=400))
    rows = tables["orders"]
    for name in ("order_lines", "products", "customers"):
        rows = rows.merge(tables[name])
    for name, table in tables.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    joins = [str(tmp_path / f"{name}.csv") for name in ("order_lines", "products", "customers")]
    lines = rows.assign(
        customer=rows.customer_id,
        order=rows.order_id,
        date=rows.order_date,
        amount=rows.line_total,
        product=rows.product_name,
        profit=rows.line_total - rows.quantity * rows.unit_cost,
    )
    share = "category_share_home_decor"
    found = measured(tmp_path / "orders.csv", join=joins, features=share, **period)
    assert_equal(found, by_pandas(lines, **period, category=(share, "Home & Décor")))
