"""One row a customer, saying where a model has put them."""

import numpy as np
import pyarrow as pa

from segmentry.model.markets import Market
from segmentry.model.model import Model, Placement


def member_rows(market: Market, model: Model, placed: Placement) -> pa.Table:
    """A market's rows of `customer_segments`, row for row with its roster."""
    columns = {name: market.roster[name] for name in ("customer_id", "reason", "spending")}
    columns["segment_id"] = market.spread(model.segment_ids[placed.labels], 0)
    columns["is_outlier"] = market.spread(placed.is_outlier, False)
    for name, values in (("distance", placed.distance), ("confidence", placed.confidence)):
        everyone = market.spread(values.astype(np.float32), 0)
        columns[name] = pa.array(everyone, mask=~market.clustered)
    return pa.table(columns)


def unplaced_rows(market: Market) -> pa.Table:
    """The same for a market without a model, where everyone is in segment 0."""
    roster, size = market.roster, len(market.roster)
    return pa.table(
        {
            "customer_id": roster["customer_id"],
            "reason": roster["reason"].fill_null("market not segmented"),
            "spending": roster["spending"],
            "segment_id": np.zeros(size, dtype=np.int32),
            "is_outlier": np.zeros(size, dtype=np.bool_),
            "distance": pa.nulls(size, pa.float32()),
            "confidence": pa.nulls(size, pa.float32()),
        }
    )
