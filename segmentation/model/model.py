"""A scaling and the segments' centres: all that it takes to place a customer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentry.cluster.nearest import nearest, nearest_two
from segmentry.measures.builtin import BUILT_IN
from segmentry.model.scaling import Floats, Scaling

Ids = NDArray[np.int32]

# A customer with nothing in a feature of one of these meanings is in segment 0.
MUST_BE_POSITIVE = tuple(name for name, measure in BUILT_IN.items() if measure.must_be_positive)


@dataclass(frozen=True)
class Placement:
    """Where a model puts some customers, row for row."""

    scaled: Floats
    labels: Ids
    """Positions among the model's centres."""
    distance: Floats
    confidence: Floats
    is_outlier: NDArray[np.bool_]


def cluster_means(columns: Floats, labels: NDArray[np.integer], k: int) -> Floats:
    """The (k, columns) means of each cluster's rows. An empty cluster's are 0."""
    sums = np.column_stack([np.bincount(labels, column, k) for column in columns.T])
    return sums / np.maximum(np.bincount(labels, minlength=k), 1)[:, None]


@dataclass(frozen=True)
class Model:
    scaling: Scaling
    segment_ids: Ids
    """Rising, so that a tie between centres goes to the lowest id."""
    centers: Floats

    @property
    def k(self) -> int:
        return len(self.segment_ids)

    def is_same_as(self, other: "Model") -> bool:
        return (
            self.scaling == other.scaling
            and np.array_equal(self.segment_ids, other.segment_ids)
            and np.array_equal(self.centers, other.centers)
        )

    def can_place(self, values: Floats) -> NDArray[np.bool_]:
        """Which rows of (customers, features) belong outside segment 0."""
        values = self.scaling.filled(values)
        money = [scale.meaning in MUST_BE_POSITIVE for scale in self.scaling.scales]
        return np.asarray(np.isfinite(values).all(axis=1) & (values[:, money] > 0).all(axis=1))

    def place(self, values: Floats) -> Placement:
        """Find the nearest centre of each row of (customers, features), in real units."""
        scaled = self.scaling.transform(values)
        labels, first, second = nearest_two(scaled, self.centers)
        ratio = np.divide(first, second, out=np.ones(len(scaled)), where=second > 0)
        return Placement(
            scaled,
            np.asarray(labels, dtype=np.int32),
            np.sqrt(first),
            1 - np.sqrt(ratio),
            self.scaling.clipped(values),
        )

    def predict(self, values: Floats) -> Ids:
        """The segment id of each row of (customers, features), 0 where it cannot be placed."""
        segment_ids = np.zeros(len(values), dtype=np.int32)
        rows = self.can_place(values)
        if rows.any():
            segment_ids[rows] = self.segment_ids[
                nearest(self.scaling.transform(values[rows]), self.centers)
            ]
        return segment_ids
