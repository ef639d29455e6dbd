"""Each customer's share of spending on the main categories, to describe the segments by."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from segmentry.measures.declared import slug, value_share
from segmentry.sources.customer_data import Customers

MAIN, MOST = 0.05, 6
"""A main value has this share of the revenue, and there are at most so many."""


def with_value_shares(customers: Customers) -> Customers:
    """They come from the sales that were read for the mix, and so cost no pass over the lines."""
    goods = next((own for own in customers.sales.columns if own.is_of_goods), None)
    if goods is None or not len(goods.values) or not pa.types.is_string(goods.values.type):
        return customers
    slugs, merged = np.unique(
        [slug(value or "") for value in goods.values.to_pylist()], return_inverse=True
    )
    size, by_value = len(customers.roster), np.bincount(goods.codes, goods.units)
    totals, spending = np.bincount(merged, by_value), np.bincount(goods.places, goods.units, size)
    spending[spending <= 0] = np.nan

    values, meanings = customers.values, dict(customers.meanings)
    for code in np.argsort(-totals, kind="stable")[:MOST].tolist():
        name = value_share(goods.name, slugs[code]).name
        if slugs[code] and totals[code] >= MAIN * totals.sum() and name not in values.column_names:
            rows = np.flatnonzero((merged == code)[goods.codes])
            share = np.bincount(goods.places[rows], goods.units[rows], size) / spending
            values, meanings[name] = values.append_column(name, pa.array(share)), name
    return replace(customers, values=values, meanings=meanings)
