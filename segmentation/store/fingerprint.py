"""Telling that a run would only repeat a stored one."""

import hashlib
import json
import zlib

import numpy as np
import pyarrow as pa

from segmentry import __version__
from segmentry.settings.run import Settings
from segmentry.sources.customer_data import Customers
from segmentry.sources.dated_amounts import ORDERS, flattened
from segmentry.store.database import connect
from segmentry.store.differences import NO_EFFECT_ON_RESULTS


def fingerprint(customers: Customers, settings: Settings) -> str:
    """A hash of everything that a run's results depend on."""
    roster = customers.roster
    columns = [roster[name] for name in roster.column_names if name != ORDERS]
    tables = [[*columns, *customers.values.columns]]
    tables += [[own.places, own.codes, own.units] for own in customers.sales.columns]
    orders = []
    if ORDERS in roster.column_names:
        starts, entries = flattened(roster)
        orders = [zlib.crc32(np.asarray(own).data) for own in (starts, *entries.flatten()[:2])]
    with connect() as connection:
        # Sums, because the rows of the sales are in no order.
        sums = [
            connection.from_arrow(pa.table(own, [f"column_{i}" for i in range(len(own))]))
            .aggregate("sum(hash(*columns(*)))")
            .fetchall()
            for own in tables
        ]
    described = [
        sums,
        orders,
        [own.values.to_pylist() for own in customers.sales.columns],
        customers.values.column_names,
        customers.as_of,
        sorted(map(str, customers.excluded.to_pylist() + customers.totals.to_pylist())),
        settings.model_dump(exclude=NO_EFFECT_ON_RESULTS),
        # A range for K rules out a stored model only when it is given, even at its default.
        sorted(settings.model_fields_set & {"k_min", "k_max"}),
        __version__,
    ]
    return hashlib.sha256(json.dumps(described, default=str).encode()).hexdigest()[:32]
