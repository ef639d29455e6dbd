"""Each customer's share of spending on the main categories, to describe the segments by."""

from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pyarrow as pa

from segmentry.errors import InputError
from segmentry.measures.builtin import BUILT_IN
from segmentry.measures.declared import SHARE, slug, value_share
from segmentry.sources.customer_data import Customers
from segmentry.sources.words import listed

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


def refuse_absent_values(customers: Customers) -> None:
    """A share of spending on a value that nobody bought is misspelt, and no feature to draw on."""
    for name in customers.features if customers.rows == "orders" else ():
        column, _, value = name.partition(SHARE)
        is_share = value and customers.meanings.get(name) == name and name not in BUILT_IN
        if is_share and not np.nan_to_num(customers.values[name].to_numpy()).any():
            known = [
                value_share(column, str(own)).name
                for sales in customers.sales.columns
                if slug(sales.name) == column
                for own in sales.values.drop_null().to_pylist()
            ]
            near = listed(get_close_matches(name, known, cutoff=0), last="or", quote="")
            raise InputError(
                f'--features: nothing was spent on lines whose {column} is "{value}". '
                + (f"Did you mean {near}?" if near else "Check its spelling.")
            )
