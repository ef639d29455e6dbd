"""Segments counted by the values of columns that took no part in the clustering."""

import numpy as np
import pyarrow as pa

from segmentry.profiles.population import AssignedMarket, Indices
from segmentry.profiles.ranges import number_ranges
from segmentry.sql import Row

COMMON, TELLING, CANDIDATES = 7, 5, 500
"""The commonest values are named, and a few of the next whose segments are the most lopsided."""


def breakdown_rows(population: AssignedMarket, members: dict[int, Indices]) -> list[Row]:
    """The rows of `breakdowns`."""
    rows = []
    for name in population.described_by:
        codes, labels = _categories(population.values[name])
        counts = np.array(
            [np.bincount(codes[own], minlength=len(labels)) for own in members.values()]
        )
        shown = _worth_naming(counts[:, :-2])
        counts[:, -2] = counts[:, :-1].sum(axis=1) - counts[:, shown].sum(axis=1)
        rows += [
            {
                "attribute": name,
                "position": position,
                "value": labels[at],
                "segment_id": id_,
                "customers": count,
            }
            for position, at in enumerate([*shown.tolist(), -2, -1])
            for id_, count in zip(members, counts[:, at].tolist(), strict=True)
            if count
        ]
    return rows


def _worth_naming(counts: Indices) -> Indices:
    """Of segments x values, the commonest values first, the columns to show."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
    excess = ((counts - expected) / np.sqrt(expected + 1)).max(axis=0)[COMMON:]
    telling = np.argsort(-excess, kind="stable")[:TELLING]
    if len(excess) > TELLING:
        telling = telling[excess[telling] > 2.5]
    return np.concatenate([np.arange(min(COMMON, counts.shape[1])), COMMON + np.sort(telling)])


def _categories(column: pa.ChunkedArray) -> tuple[Indices, list[str]]:
    """Each customer's category, and the categories' labels. The last two are other and missing."""
    encoded = column.cast(pa.large_string()).combine_chunks().dictionary_encode()
    values = encoded.dictionary
    codes = encoded.indices.fill_null(len(values)).to_numpy()
    counts = np.bincount(codes, minlength=len(values) + 1)[:-1]
    bands = _bands(values, counts) if len(values) > COMMON + TELLING else None
    places, labels = bands or _commonest(values, counts)
    return np.append(places, len(labels) + 1)[codes], [*labels, "(other)", "(missing)"]


def _commonest(values: pa.Array, counts: Indices) -> tuple[Indices, list[str]]:
    """A value that only one customer has is never named: it could identify them."""
    top = np.argsort(-counts, kind="stable")[:CANDIDATES]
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
    if not np.isfinite(numbers).all() or np.ptp(numbers) == 0:
        return None
    ranges = number_ranges(numbers, counts)
    return ranges.places, ranges.labels
