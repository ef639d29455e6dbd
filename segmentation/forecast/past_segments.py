"""The segments that customers were in at an earlier cut.

Today's segments would flatter or damn a check, because they follow from what customers went on to
buy. So each is placed again by today's centres, with the measures that they had at the cut.
"""

import numpy as np

from segmentry.cluster.nearest import nearest
from segmentry.forecast.backtest import Backtest
from segmentry.forecast.purchases import Purchases
from segmentry.measures.builtin import FREQUENCY, ORDER_VALUE, RECENCY, SPENDING, TENURE
from segmentry.model.model import Ids, Model


def segments_at_cut(
    model: Model, purchases: Purchases, backtest: Backtest, window_days: int | None
) -> Ids | None:
    """Features that dates and amounts cannot give are ignored. None if that leaves none."""
    histories = backtest.histories
    spent, orders = histories.spent, histories.orders
    if window_days:
        window = purchases.totals(histories.rows, histories.cut - window_days, window_days)
        spent, orders = window.spending, window.orders
    measures = {
        SPENDING.name: spent,
        FREQUENCY.name: orders,
        RECENCY.name: histories.cut - histories.last,
        TENURE.name: histories.cut - histories.first,
        ORDER_VALUE.name: spent / np.maximum(orders, 1),
    }
    meanings = [scale.meaning or "" for scale in model.scaling.scales]
    is_known = np.array([meaning in measures for meaning in meanings])
    if not is_known.any():
        return None
    values = np.column_stack([measures.get(name, np.ones(len(spent))) for name in meanings])
    segment_ids, is_placed = np.zeros(len(spent), np.int32), (spent > 0) & (orders > 0)
    if is_placed.any():
        scaled = model.scaling.transform(values[is_placed].astype(float))
        labels = nearest(scaled[:, is_known], model.centers[:, is_known])
        segment_ids[is_placed] = model.segment_ids[labels]
    return segment_ids
