"""The range and scale on which a measure is binned, and later drawn."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from segmentry.profiles.population import Floats

TAIL = 0.002
"""The share of customers at either end that may lie off an axis, so that they cannot squash it."""


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    log_offset: float | None = None
    """Positions follow ln(value + log_offset), or the value where this is None."""
    is_whole: bool = False

    @classmethod
    def covering(cls, ordered: Floats, *, log: bool = False) -> "Axis":
        """The axis for sorted, finite values."""
        if not len(ordered):
            return cls(0.0, 1.0)
        cut = int(len(ordered) * TAIL)
        low, high = float(ordered[cut]), float(ordered[-1 - cut])
        if low == high:
            low, high = float(ordered[0]), float(ordered[-1])
        log = log and high > low >= 0
        if max(-low, high) < 2**52 and np.array_equal(ordered, np.rint(ordered)):
            return cls(low - 0.5, high + 0.5, 1.0 if log else None, is_whole=True)
        if low == high:
            margin = abs(low) / 2
            return cls(low - margin, high + margin)
        if not log:
            return cls(low, high)
        positive = ordered[np.searchsorted(ordered, 0, side="right") :]
        return cls(low, high, 0.0 if low > 0 else float(positive[len(positive) // 20]))

    def place(self, values: ArrayLike) -> Floats:
        """Positions from 0 to 1. Values off the axis land on its ends."""
        low, high = self._stretch([self.low, self.high]).tolist()
        return np.interp(self._stretch(np.maximum(values, self.low)), [low, high], [0, 1])

    def edges(self, bins: int) -> Floats:
        """The bounds of about `bins` equally wide bins, none of which splits a whole number."""
        edges = self._at(np.linspace(0, 1, bins + 1))
        edges[[0, -1]] = self.low, self.high
        return np.unique(np.floor(edges) + 0.5 if self.is_whole else edges)

    def padded(self, share: float) -> "Axis":
        low, high = self._at(np.array([-share, 1 + share])).tolist()
        return replace(self, low=low, high=high)

    def _at(self, positions: Floats) -> Floats:
        low, high = self._stretch([self.low, self.high]).tolist()
        stretched: Floats = low + (high - low) * positions
        return stretched if self.log_offset is None else np.exp(stretched) - self.log_offset

    def _stretch(self, values: ArrayLike) -> Floats:
        array = np.asarray(values, dtype=float)
        return array if self.log_offset is None else np.log(array + self.log_offset)
