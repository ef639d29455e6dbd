"""A few real customers to show: the most typical of each segment, and the furthest outliers."""

import numpy as np

from segmentry.profiles.population import AssignedMarket, Floats, Indices, thinned
from segmentry.profiles.statistics import MeasureProfile
from segmentry.sql import Row

TYPICAL, CANDIDATES = 3, 5000
OUTLIERS = 8


def example_rows(
    population: AssignedMarket, members: dict[int, Indices], profiles: list[MeasureProfile]
) -> list[Row]:
    """The rows of `example_customers`."""
    clustered = np.flatnonzero(population.segment_ids)
    groups = [
        ("typical", _typical(population, clustered, own))
        for id_, own in members.items()
        if id_ and len(own)
    ]
    outliers = np.flatnonzero(population.is_outlier)
    size = population.distance if population.spending is None else population.spending
    groups.append(("outlier", _lowest(outliers, -size[outliers], OUTLIERS)))

    chosen = [(kind, rank) for kind, rows in groups for rank in range(1, len(rows) + 1)]
    rows = np.concatenate([rows for _, rows in groups])
    ids = population.ids.take(rows).to_pylist()
    measures = np.column_stack([population.column(profile.name, rows) for profile in profiles])
    return [
        {
            "kind": kind,
            "rank": rank,
            "segment_id": int(population.segment_ids[row]),
            "customer_id": id_,
            "measures": [None if np.isnan(value) else value for value in values],
        }
        for (kind, rank), row, id_, values in zip(chosen, rows, ids, measures.tolist(), strict=True)
    ]


def _typical(population: AssignedMarket, clustered: Indices, own: Indices) -> Indices:
    """The members nearest to the segment's medians, which is what its description gives."""
    candidates = thinned(own, CANDIDATES)
    points = population.scaled[np.searchsorted(clustered, candidates)]
    return _lowest(candidates, np.abs(points - np.median(points, axis=0)).sum(axis=1), TYPICAL)


def _lowest(rows: Indices, keys: Floats, count: int) -> Indices:
    """The rows with the lowest keys, the earlier of equals first."""
    if len(rows) > count:
        near = keys <= np.partition(keys, count - 1)[count - 1]
        rows, keys = rows[near], keys[near]
    return rows[np.argsort(keys, kind="stable")[:count]]
