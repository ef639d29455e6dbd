"""Adding what was read of the sales to the finished segments: their mix, and the cohorts."""

import numpy as np
import pyarrow as pa

from segmentry.profiles.cohorts import cohort_rows
from segmentry.profiles.mix import mix_table
from segmentry.sources.customer_data import Customers
from segmentry.sources.dated_amounts import ORDERS
from segmentry.sources.orders.sales import ColumnSales
from segmentry.stages.markets import DescribedMarket
from segmentry.stages.tables import Tables


def describe_sales(markets: list[DescribedMarket], customers: Customers) -> list[DescribedMarket]:
    """The markets with their rows of `segment_mix` and `cohorts`."""
    sales, first_date, as_of = customers.sales, customers.first_date, customers.as_of
    columns = [_by_market(column, markets, len(customers.roster)) for column in sales.columns]
    finished = []
    for i, described in enumerate(markets):
        tables: Tables = {}
        if first_date and as_of and ORDERS in customers.roster.column_names:
            tables["cohorts"] = cohort_rows(described.market.roster, first_date, as_of)
        segment_ids = described.members["segment_id"].to_numpy()
        if mixes := [mix for own in columns if (mix := mix_table(own[i], segment_ids))]:
            tables["segment_mix"] = pa.concat_tables(mixes)
        finished.append(described.adding(tables))
    return finished


def _by_market(
    column: ColumnSales, markets: list[DescribedMarket], customers: int
) -> list[ColumnSales]:
    """Each market's rows, with places in that market's own roster."""
    if markets[0].market.name is None:
        return [column]
    market_of = np.full(customers, len(markets), dtype=np.int16)
    own_place = np.zeros(customers, dtype=np.int32)
    for i, described in enumerate(markets):
        market_of[described.market.rows] = i
        own_place[described.market.rows] = np.arange(len(described.members))
    market = market_of[column.places]
    ends = np.bincount(market, minlength=len(markets)).cumsum()
    parts = np.split(np.argsort(market, kind="stable"), ends)
    return [column.take(rows, own_place) for rows in parts[: len(markets)]]
