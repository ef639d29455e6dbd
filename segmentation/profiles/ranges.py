"""A column of many numbers as a few round ranges."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentry.profiles.wording import exact

RANGES = 5
USUAL = 0.25
"""A number with this share of the weight, such as a discount of 0, is a range of its own."""


@dataclass(frozen=True)
class NumberRanges:
    labels: list[str]
    """In rising order. None is empty."""
    places: NDArray[np.intp]
    """Each number's place in `labels`."""


def number_ranges(numbers: NDArray[np.float64], weights: NDArray[np.integer]) -> NumberRanges:
    """Ranges of about equal weight, for several distinct, finite numbers."""
    usual = float(numbers[weights.argmax()]) if weights.max() >= USUAL * weights.sum() else None
    others = numbers != usual
    count = RANGES - (usual is not None)
    shares = np.arange(1, count) / count
    cuts = np.quantile(numbers[others], shares, weights=weights[others], method="inverted_cdf")
    # A range starts at a cut, or just over the usual number.
    starts = {cut: exact(cut) for cut in _rounded(cuts)}
    ends = {cut: f"under {text}" for cut, text in starts.items()}
    if usual is not None:
        over = float(np.nextafter(usual, np.inf))
        starts |= {usual: exact(usual), over: f"over {exact(usual)}"}
        ends[usual] = f"under {exact(usual)}"
    edges = sorted(starts)
    labels = [ends[edges[0]]]
    for start, end in zip(edges, [*edges[1:], None], strict=True):
        if start == usual:
            labels.append(starts[start])
        elif end is None:
            labels.append(starts[start] + " or more" * (start in ends))
        else:
            labels.append(f"{starts[start]} to {ends[end]}")
    used, places = np.unique(np.searchsorted(edges, numbers, side="right"), return_inverse=True)
    return NumberRanges([labels[at] for at in used], places)


def _rounded(cuts: NDArray[np.float64]) -> list[float]:
    """With the fewest digits that keep them apart."""
    digits = next(d for d in range(2, 18) if len({f"{c:.{d}g}" for c in cuts}) == len(set(cuts)))
    return [float(f"{cut:.{digits}g}") for cut in cuts]
