"""Where customers lie: a sample as points, and everyone as a grid of counts."""

from dataclasses import asdict
from itertools import combinations

import numpy as np

from segmentry.profiles.axes import Axis
from segmentry.profiles.population import AssignedMarket, Floats, Indices, thinned
from segmentry.profiles.statistics import MeasureProfile
from segmentry.profiles.wording import label
from segmentry.sql import Row

REAL_AXES = 3
"""With more features than this, the map shows principal components."""
GRID = 44
GRID_SAMPLE = 60_000


def principal_plane(points: Floats) -> tuple[Floats, Floats, Floats]:
    """The points' mean, their two main directions (2 x columns), and their shares of variance."""
    mean = points.mean(axis=0)
    variances, directions = np.linalg.eigh((points - mean).T @ (points - mean))
    plane = directions[:, :-3:-1].T
    # An eigenvector's sign is arbitrary, and a map must not flip from week to week.
    plane *= np.sign(plane[np.arange(len(plane)), np.abs(plane).argmax(axis=1)])[:, None]
    return mean, plane, variances[:-3:-1] / (variances.sum() or 1)


def map_tables(population: AssignedMarket, profiles: list[MeasureProfile]) -> dict[str, list[Row]]:
    """The rows of `map_axes`, `map_cells` and `sampled_customers`."""
    clustered = np.flatnonzero(population.segment_ids)
    most = max(1000, min(GRID_SAMPLE, 2_000_000 // len(population.features)))
    picked = np.concatenate([population.sample, thinned(np.arange(len(clustered)), most)])
    rows, size = clustered[picked], len(population.sample)
    segment_ids = population.segment_ids[rows]

    features = [profile for profile in profiles if profile.is_feature]
    if len(population.features) <= REAL_AXES:
        points = np.column_stack(
            [np.nan_to_num(population.column(p.name, rows), nan=p.overall.median) for p in features]
        )
        labels, axes = [p.name for p in features], [p.axis for p in features]
    else:
        points, labels = _components(population, picked)
        axes = [Axis.covering(np.sort(column)) for column in points.T]

    ids = population.ids.take(rows[:size]).to_pylist()
    scaled = population.scaled[population.sample].astype(float)
    sampled = zip(ids, segment_ids.tolist(), scaled.tolist(), points[:size].tolist(), strict=False)
    return {
        "map_axes": [
            {
                "position": position,
                "label": text,
                "edges": axis.edges(GRID).tolist(),
                **asdict(axis),
            }
            for position, (text, axis) in enumerate(zip(labels, axes, strict=True))
        ],
        "map_cells": _cells(points[size:], segment_ids[size:], axes)
        if len(clustered) > size
        else [],
        "sampled_customers": [
            {"customer_id": id_, "segment_id": segment_id, "scaled": values, "point": point}
            for id_, segment_id, values, point in sampled
        ],
    }


def _components(population: AssignedMarket, picked: Indices) -> tuple[Floats, list[str]]:
    scaled = population.scaled[picked].astype(float)
    mean, plane, shares = principal_plane(scaled)
    labels = []
    for number, (direction, share) in enumerate(zip(plane, shares, strict=True), start=1):
        leading = np.argsort(-np.abs(direction), kind="stable")[:2]
        words = [
            f"{'more' if direction[i] > 0 else 'less'} {label(population.features[i])}"
            for i in leading
        ]
        labels.append(f"Component {number} ({share:.0%} of variance): {', '.join(words)}")
    # Rounding hides the last bits, which may vary with the linear algebra library's threads.
    return ((scaled - mean) @ plane.T).astype(np.float32).astype(float), labels


def _cells(points: Floats, segment_ids: Indices, axes: list[Axis]) -> list[Row]:
    """For each pair of axes, each occupied cell under the segment that has most of it."""
    ids = np.unique(segment_ids)
    labels = np.searchsorted(ids, segment_ids)
    bins = [
        np.searchsorted(axis.edges(GRID)[1:-1], column, side="right")
        for axis, column in zip(axes, points.T, strict=True)
    ]
    rows = []
    for first, second in combinations(range(len(axes)), 2):
        cells = (bins[first] * GRID + bins[second]) * len(ids) + labels
        counts = np.bincount(cells, minlength=GRID * GRID * len(ids)).reshape(GRID * GRID, -1)
        totals, leaders = counts.sum(axis=1), counts.argmax(axis=1)
        for leader in np.unique(leaders[totals > 0]):
            own = np.flatnonzero((leaders == leader) & (totals > 0))
            rows.append(
                {
                    "first_axis": first,
                    "second_axis": second,
                    "segment_id": int(ids[leader]),
                    "first_bins": (own // GRID).tolist(),
                    "second_bins": (own % GRID).tolist(),
                    "shares": (totals[own] / len(points)).tolist(),
                }
            )
    return rows
