"""Putting together the shares of one source's customers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from segmentry.sources.customer_data import Customers, refuse_if_empty
from segmentry.sources.engine import open_engine
from segmentry.sources.orders.sales import Sales, joined_columns


def combine(parts: Sequence[Customers]) -> Customers:
    """The customers of all shares, exactly as if they had been read at once."""
    reconciliations = [part.reconciliation for part in parts if part.reconciliation]
    reconciliation = replace(
        reconciliations[0],
        entries=tuple(entry for share in reconciliations for entry in share.entries),
        examples=tuple(example for share in reconciliations for example in share.examples),
        statuses=tuple(count for share in reconciliations for count in share.statuses),
    )
    roster = pa.concat_tables(part.roster for part in parts)
    arrivals = pa.table({"customer": roster["customer_id"], "arrival": np.arange(len(roster))})
    with open_engine() as engine, engine.showing("arrivals", arrivals):
        accounts = reconciliation.tables(engine)
        order = engine.arrow("staging/customer_ids")["arrival"].combine_chunks()
    values = pa.concat_tables(part.values for part in parts).take(order)
    sales = _joined_sales(parts, order)
    return refuse_if_empty(
        replace(
            parts[0],
            roster=roster.take(order),
            values=values,
            sales=sales,
            reconciliation=None,
            **accounts,
        )
    )


def _joined_sales(parts: Sequence[Customers], order: pa.Array) -> Sales:
    """`order` takes the shares' rosters, one after another, to the whole roster."""
    ends = np.cumsum([len(part.roster) for part in parts])
    places = np.split(np.argsort(order.to_numpy()).astype(np.int32), ends[:-1])
    days = [part.sales.days for part in parts if part.sales.days is not None]
    return Sales(
        joined_columns([part.sales for part in parts], places),
        _summed(days, ["market", "day"]) if days else None,
    )


def _summed(tables: Sequence[pa.Table], keys: Sequence[str]) -> pa.Table:
    """The shares' results of a query that groups by `keys`, with every other column added up."""
    whole = pa.concat_tables(tables)
    others = [name for name in whole.column_names if name not in keys]
    sums = whole.group_by(list(keys)).aggregate([(name, "sum") for name in others])
    sums = sums.select([*keys, *(f"{name}_sum" for name in others)])
    return sums.rename_columns([*keys, *others]).sort_by([(key, "ascending") for key in keys])
