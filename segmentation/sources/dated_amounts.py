"""Each customer's orders in their row of the roster, and so in their market and share."""

from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa

from segmentry.sources.customer_data import Customers
from segmentry.sources.engine import explained
from segmentry.sources.orders.period import Share
from segmentry.sources.reading import Source

ORDERS = "orders"


def with_dated_amounts(
    customers: Customers, source: Source, as_of: date | None = None, share: Share | None = None
) -> Customers:
    """What `source.customers(as_of, share)` gave, with the roster's column `orders`.

    That is a sorted list of (`day` since 1970, `amount`). Without dated orders it is left out.
    """
    if source.rows != "orders":
        return customers
    history = source.orders(as_of, share)
    if not history.is_dated:
        return customers
    with explained(source.name):
        orders = history.query("marts/orders_by_customer")
    customer = orders["customer"].to_numpy()
    starts = np.flatnonzero(np.r_[len(customer) > 0, customer[1:] != customer[:-1]])
    names = ["day", "amount"]
    entries = pa.StructArray.from_arrays([orders[name].combine_chunks() for name in names], names)
    lists = pa.LargeListArray.from_arrays(np.r_[starts, len(customer)], entries)
    return replace(customers, roster=customers.roster.append_column(ORDERS, lists))
