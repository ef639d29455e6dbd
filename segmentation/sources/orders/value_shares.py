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
    if goods is None or not pa.types.is_string(goods.table["value"].type):
        return customers
    encoded = goods.table["value"].fill_null("").combine_chunks().dictionary_encode()
    slugs, merged = np.unique(
        [slug(v) for v in encoded.dictionary.to_pylist()], return_inverse=True
    )
    codes = merged[encoded.indices.to_numpy()]
    places = goods.table["place"].to_numpy()
    # Whole numbers add up to the same in any order.
    revenue = np.rint(goods.table["revenue"].to_numpy() * 1e4)
    size, totals = len(customers.roster), np.bincount(codes, revenue)
    spending = np.bincount(places, revenue, size)

    values, meanings = customers.values, dict(customers.meanings)
    for code in np.argsort(-totals, kind="stable")[:MOST].tolist():
        name = value_share(goods.name, slugs[code]).name
        if slugs[code] and totals[code] >= MAIN * totals.sum() and name not in values.column_names:
            rows = np.flatnonzero(codes == code)
            spent = np.bincount(places[rows], revenue[rows], size)
            share = np.divide(spent, spending, out=np.full(size, np.nan), where=spending > 0)
            values, meanings[name] = values.append_column(name, pa.array(share)), name
    return replace(customers, values=values, meanings=meanings)
