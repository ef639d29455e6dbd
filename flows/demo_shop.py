"""An invented shop's orders: skewed spending, lapsed customers, refunds and guest orders."""

from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.store.database import connect


def write_shop(path: Path, customers: int, seed: int) -> None:
    """Write a new .duckdb file with the tables `orders` and `products`."""
    with _invented(customers, seed) as connection:
        connection.execute(f"attach {sql.literal(path)} as shop")
        connection.execute(sql.load("demo/tables"))


def write_orders(path: Path | str, customers: int = 5000, seed: int = 0) -> None:
    """Write about ten lines a customer to a .parquet or .csv file, or a new .duckdb file."""
    target = sql.literal(path)
    with _invented(customers, seed) as connection:
        if Path(path).suffix == ".duckdb":
            connection.execute(f"attach {target} as shop")
            connection.execute("create table shop.orders as from demo_orders")
        else:
            connection.execute(f"copy demo_orders to {target}")


def _invented(customers: int, seed: int) -> Connection:
    return connect().execute(sql.render("demo/orders", customers=int(customers), seed=int(seed)))
