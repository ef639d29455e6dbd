"""An invented shop's orders: skewed spending, lapsed customers, refunds and guest orders."""

from pathlib import Path

from segmentry import sql
from segmentry.store.database import connect


def write_orders(path: Path | str, customers: int = 5000, seed: int = 0) -> None:
    """Write about ten lines a customer to a .parquet or .csv file, or a new .duckdb file."""
    target = sql.literal(path)
    with connect() as connection:
        connection.execute(sql.render("demo/orders", customers=int(customers), seed=int(seed)))
        if Path(path).suffix == ".duckdb":
            connection.execute(f"attach {target} as shop")
            connection.execute("create table shop.orders as from demo_orders")
        else:
            connection.execute(f"copy demo_orders to {target}")
