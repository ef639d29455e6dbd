"""What describing segments starts from: one market's customers, already assigned."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from segmentry.measures.builtin import ORDER_VALUE

if TYPE_CHECKING:  # Rendering a stored report uses this module, and has no other need of Arrow.
    import pyarrow as pa

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class AssignedMarket:
    """One market. Arrays are row for row over every customer, unless they say otherwise."""

    ids: pa.Array | pa.ChunkedArray
    segment_ids: NDArray[np.int32]
    """0 for a customer who is not clustered. Ids may have gaps."""
    reasons: pa.Array | pa.ChunkedArray
    """Why a customer is in segment 0."""
    spending: Floats | None
    distance: Floats
    """To the segment's centre. NaN in segment 0."""
    is_outlier: NDArray[np.bool_]
    values: pa.Table
    features: tuple[str, ...]
    described_by: tuple[str, ...]
    meanings: dict[str, str]
    """These four are as in `Customers`."""
    scaled: Floats
    """The scaled matrix: clustered customers only, in order."""
    centers: dict[int, Floats]
    """Each segment's centre, scaled."""
    centroids: dict[int, Floats]
    """Each segment's centre in real units."""
    logged: set[str] | frozenset[str]
    """The features that the scaling takes the log of."""
    sample: Indices
    """At most 1,000 representative rows of `scaled`."""
    window_days: int | None = None
    """The days over which spending and frequency were counted, if not all."""
    currency: str | None = None

    @property
    def is_from_orders(self) -> bool:
        """Only orders give an order value. A customer table's units are unknown."""
        return ORDER_VALUE.name in self.meanings

    def column(self, name: str, rows: Indices | None = None) -> Floats:
        """A numeric column of `values`, or some rows of it, with NaN where it is missing."""
        values = self.values[name] if rows is None else self.values[name].take(rows)
        return np.asarray(values.cast("float64", safe=False).to_numpy())

    def members(self) -> dict[int, Indices]:
        """The rows of each segment, by rising id, with segment 0 first even when it is empty."""
        return {id_: np.flatnonzero(self.segment_ids == id_) for id_ in [0, *sorted(self.centers)]}


def thinned(rows: Indices, most: int) -> Indices:
    """At most so many of the rows, evenly spread."""
    return rows[:: max(1, -(-len(rows) // most))]


@dataclass(frozen=True)
class Identity:
    """What a segment keeps for as long as it continues."""

    name: str
    action: str | None
    is_custom: bool = False
    """Whether the user chose the name, which is then never questioned."""
