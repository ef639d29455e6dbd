"""Each customer's orders in their row of the roster, and so in their market and share."""

from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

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
    customer = orders["customer"]
    day, amount = orders["day"].to_numpy(), orders["amount"].to_numpy()
    is_same_customer = pc.equal(customer[1:], customer[:-1]).to_numpy()
    amount = _ties_sorted(amount, is_same_customer & (day[1:] == day[:-1]))
    starts = np.flatnonzero(np.r_[len(customer) > 0, ~is_same_customer])
    entries = pa.StructArray.from_arrays([day, amount], ["day", "amount"])
    lists = pa.LargeListArray.from_arrays(np.r_[starts, len(customer)], entries)
    return replace(customers, roster=customers.roster.append_column(ORDERS, lists))


def _ties_sorted(amount: NDArray[np.float64], is_tied: NDArray[np.bool_]) -> NDArray[np.float64]:
    """One day's orders by amount, so that their sum cannot depend on the source's row order.

    `is_tied` says whether each row and the next are of one customer and day. Few are, and a third
    sort key in the query would double its time.
    """
    rows = np.flatnonzero(np.r_[is_tied, False] | np.r_[False, is_tied])
    days = np.cumsum(~np.r_[False, is_tied][rows])
    amount = np.require(amount, requirements="W")
    amount[rows] = amount[rows[np.lexsort((amount[rows], days))]]
    return amount
