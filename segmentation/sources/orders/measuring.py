"""From the relation `orders` to one row a customer."""

from datetime import date

import pyarrow as pa

from segmentry.sources.orders.history import OrderHistory


def measure_customers(history: OrderHistory, carried: int) -> pa.Table:
    """The roster's four columns, the measures, then the `carried` columns of `customer_columns`."""
    return history.query(
        "marts/customers",
        {"window_start": history.window_start or date.min},
        as_of=(history.as_of or date.min) if history.is_dated else None,
        carried=carried,
    )
