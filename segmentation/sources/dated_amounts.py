"""Each customer's orders in their row of the roster, and so in their market and share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

ORDERS = "orders"
"""The roster's column: a sorted list of (`day` since 1970, `amount`, `is_purchase`)."""
_FIELDS = {"day": np.int32, "amount": np.float64, "is_purchase": np.bool_}


def orders_of_customers(batches: Iterable[pa.RecordBatch], most: int) -> pa.Array:
    """That column, from sql/marts/orders_by_customer.sql, whose numbers are below `most`."""
    columns: list[NDArray[Any]] = [np.full(most, -1, np.int32)]
    columns += [np.empty(most, own) for own in _FIELDS.values()]
    for batch in batches:
        numbers, *found = map(np.asarray, batch.columns)
        for column, own in zip(columns, found, strict=True):
            column[numbers] = own
    is_there = columns[0] >= 0
    customer, day, amount, is_purchase = (c if is_there.all() else c[is_there] for c in columns)
    is_same_customer = customer[1:] == customer[:-1]
    rows, sources = _ties_sorted(amount, is_same_customer & (day[1:] == day[:-1]))
    amount[rows], is_purchase[rows] = amount[sources], is_purchase[sources]
    starts = np.flatnonzero(np.r_[len(customer) > 0, ~is_same_customer])
    entries = pa.StructArray.from_arrays([day, amount, is_purchase], list(_FIELDS))
    return pa.LargeListArray.from_arrays(np.r_[starts, len(customer)], entries)


def flattened(roster: pa.Table) -> tuple[NDArray[np.int64], pa.StructArray]:
    """Where each customer's orders start, and the end of the last, among all of a roster's."""
    column = roster[ORDERS]
    lists = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return lists.offsets.to_numpy(), lists.values


def _ties_sorted(
    amount: NDArray[np.float64], is_tied: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows that share a day, and the same by amount, so that no sum depends on their keys.

    `is_tied` says whether each row and the next are of one customer and day. Few are.
    """
    rows = np.flatnonzero(np.r_[is_tied, False] | np.r_[False, is_tied])
    days = np.cumsum(~np.r_[False, is_tied][rows])
    return rows, rows[np.lexsort((amount[rows], days))]
