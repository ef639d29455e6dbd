"""Putting together the shares of one source's customers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from segmentry.errors import InputError, PassingError
from segmentry.sources.customer_data import Customers
from segmentry.sources.engine import open_engine
from segmentry.sources.orders.sales import Sales, joined_columns


def combine(parts: Sequence[Customers]) -> Customers:
    """The customers of all shares, exactly as if they had been read at once."""
    import pyarrow.compute as pc

    reconciliations = [part.reconciliation for part in parts if part.reconciliation]
    if (
        len(versions := sorted({reconciliation.hashed_by for reconciliation in reconciliations}))
        > 1
    ):
        raise InputError(
            f"The workers have DuckDB {' and '.join(versions)}, which would not divide the "
            "customers alike. Install one version on all of them."
        )
    if len({(part.first_date, part.as_of) for part in parts}) > 1:
        raise PassingError(f"{parts[0].source} changed while the workers read it. Run again.")
    reconciliation = replace(
        reconciliations[0],
        entries=tuple(entry for share in reconciliations for entry in share.entries),
        examples=tuple(example for share in reconciliations for example in share.examples),
        statuses=tuple(count for share in reconciliations for count in share.statuses),
    )
    with open_engine() as engine:
        accounts = reconciliation.tables(engine)
    roster = pa.concat_tables(part.roster for part in parts)
    ids = roster["customer_id"]
    order = pc.sort_indices(ids.cast(pa.int64()) if reconciliation.has_row_numbers else ids)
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
        summed(days, ["market", "day"]) if days else None,
    )


def stacked(tables: Sequence[pa.Table], keys: Sequence[str]) -> pa.Table:
    """The shares' results of a query whose rows each belong to one customer, sorted by `keys`."""
    return pa.concat_tables(tables).sort_by([(key, "ascending") for key in keys])


def summed(tables: Sequence[pa.Table], keys: Sequence[str]) -> pa.Table:
    """The shares' results of a query that groups by `keys`, with every other column added up.

    No customer is in two shares, so counts of distinct customers add up as sums of money do.
    """
    whole = pa.concat_tables(tables, promote_options="permissive")
    others = [name for name in whole.column_names if name not in keys]
    sums = whole.group_by(list(keys)).aggregate([(name, "sum") for name in others])
    sums = sums.select([*keys, *(f"{name}_sum" for name in others)])
    return stacked([sums.rename_columns([*keys, *others]).select(whole.column_names)], keys)


def refuse_if_empty(customers: Customers) -> Customers:
    """The customers, if there are any."""
    if customers.roster.num_rows:
        return customers
    reasons = ", ".join(
        f"{row['rows']:,} {row['reason']}" for row in customers.excluded.to_pylist()[:8]
    )
    raise InputError(
        f"{customers.source} has no customers, because every row was left out: {reasons}. "
        "Check --where, --as-of and --customer."
    )
