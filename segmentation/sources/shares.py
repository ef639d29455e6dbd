"""Putting together the shares of one source's customers."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from segmentry.sources.customers import Customers


def combine(parts: Sequence[Customers]) -> Customers:
    """The customers of all shares, as if read at once."""
    roster = pa.concat_tables(part.roster for part in parts)
    values = pa.concat_tables(part.values for part in parts)
    order = pc.sort_indices(roster["customer_id"])
    return replace(parts[0], roster=roster.take(order), values=values.take(order))
