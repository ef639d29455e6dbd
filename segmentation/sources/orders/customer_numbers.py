"""The customers of `lines`, numbered in the order of their ids as text."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from segmentry.cluster.threads import blocks
from segmentry.sources.engine import Engine
from segmentry.sources.numbering import Numbering, Numbers

_BLOCK = 2**16


@dataclass(frozen=True)
class NumberedCustomers:
    ids: pa.Array
    """By number. The last is null if some line has no customer."""
    of_lines: Numbers
    """By a line's position."""

    def places_among(self, some: Numbers) -> Numbers:
        """For each number, its place in `some`, or -1."""
        places = np.full(len(self.ids), -1, np.int32)
        places[some] = np.arange(len(some), dtype=np.int32)
        return places


def number_customers(engine: Engine) -> NumberedCustomers:
    """Queries then find each `customer` and their `customer_number` in `customer_ids`."""
    lines = engine.db.table("lines").shape[0]
    numbering, numbers, done = Numbering(), np.empty(lines, np.int32), 0
    for batch in engine.batches("staging/customer_keys"):
        numbers[done : done + len(batch)] = numbering.add(batch["key"], batch["customer"])
        done += len(batch)
    rising = np.arange(len(numbering.values), dtype=np.int32)
    with engine.showing("arrivals", pa.table({"customer": numbering.values, "arrival": rising})):
        ids, arrivals = engine.arrow("staging/customer_ids").columns
    ranks = np.empty_like(rising)
    ranks[arrivals.to_numpy()] = rising
    for block in blocks(lines, _BLOCK):
        numbers[block] = ranks[numbers[block]]
    engine.db.register("customer_ids", pa.table({"customer_number": rising, "customer": ids}))
    return NumberedCustomers(ids.combine_chunks(), numbers)
