"""Segments counted by the values of columns that took no part in the clustering."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from segmentry.segments.population import Indices, Population, Row
from segmentry.segments.wording import exact

VALUES = 12
BANDS = 5


def breakdown_rows(population: Population, members: dict[int, Indices]) -> list[Row]:
    """The rows of `breakdowns`."""
    rows = []
    for name in population.described_by:
        codes, labels = _categories(population.values[name])
        for id_, own in members.items():
            counts = np.bincount(codes[own], minlength=len(labels)).tolist()
            rows += [
                {
                    "attribute": name,
                    "position": at,
                    "value": label,
                    "segment_id": id_,
                    "customers": n,
                }
                for at, (label, n) in enumerate(zip(labels, counts, strict=True))
                if n
            ]
    return rows


def _categories(column: pa.ChunkedArray) -> tuple[Indices, list[str]]:
    """Each customer's category, and the categories' labels. The last two are other and missing."""
    encoded = column.cast(pa.large_string()).combine_chunks().dictionary_encode()
    values = encoded.dictionary
    codes = encoded.indices.fill_null(len(values)).to_numpy()
    counts = np.bincount(codes, minlength=len(values) + 1)[:-1]
    places, labels = (len(values) > VALUES and _bands(values, counts)) or _commonest(values, counts)
    return np.append(places, len(labels) + 1)[codes], [*labels, "(other)", "(missing)"]


def _commonest(values: pa.Array, counts: Indices) -> tuple[Indices, list[str]]:
    """A value that only one customer has is never named: it could identify them."""
    top = np.argsort(-counts, kind="stable")[:VALUES]
    top = top[counts[top] > 1]
    places = np.full(len(values), len(top))
    places[top] = np.arange(len(top))
    return places, values.take(top).to_pylist()


def _bands(values: pa.Array, counts: Indices) -> tuple[Indices, list[str]] | None:
    """Ranges with about equally many customers, if every value is a number."""
    try:
        numbers = values.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    if not np.isfinite(numbers).all():
        return None
    shares = np.arange(1, BANDS) / BANDS
    cuts = np.quantile(numbers, shares, weights=counts, method="inverted_cdf")
    digits = next((d for d in (2, 3) if len({f"{c:.{d}g}" for c in cuts}) == len(set(cuts))), 4)
    cuts = np.unique([float(f"{cut:.{digits}g}") for cut in cuts])
    between = [f"{exact(low)} to under {exact(high)}" for low, high in pairwise(cuts)]
    labels = [f"under {exact(cuts[0])}", *between, f"{exact(cuts[-1])} or more"]
    return np.searchsorted(cuts, numbers, side="right"), labels
