"""A campaign's lift and its 95% interval, by inverting a randomisation test.

A few customers spend most, so intervals from the normal curve miss far more than one time in
twenty. This one compares the real split with many that the same draw could have given, which holds
its level whatever the spending looks like. What was known at the split is regressed out first, and
that narrows the interval (Rosenbaum 2002, doi:10.1214/ss/1042727942).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentry.campaigns.holdout import one_from_each_block

Floats = NDArray[np.float64]

REDRAWS = 999
_TAIL = 25  # Of the 1,000 splits, the real one included, on each side of a 95% interval.
_POSITIONS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Estimate:
    """A difference between the contacted and the held out, with its 95% interval."""

    value: float
    low: float
    high: float


def holdout_sums(
    outcomes: Floats, covariates: Floats, is_holdout: NDArray[np.bool_], random: np.random.Generator
) -> Floats:
    """What one segment adds to the test. Its customers are in the order that they were drawn in.

    Gives (1 + REDRAWS, 1 + outcomes): for the real hold-out and then each redrawn one, its sum of
    the residuals of having been contacted, and of each outcome.
    """
    size, count = len(is_holdout), int(is_holdout.sum())
    known = np.column_stack([np.ones(size), covariates])
    found = np.column_stack([~is_holdout, outcomes])
    residuals = (found - known @ np.linalg.lstsq(known, found)[0]).T.copy()
    sums = [residuals[:, is_holdout].sum(axis=1)[None]]
    step = max(1, _POSITIONS_AT_ONCE // max(count, 1))
    for done in range(0, REDRAWS, step):
        drawn = one_from_each_block(size, count, min(step, REDRAWS - done), random)
        sums.append(np.column_stack([column[drawn].sum(axis=1) for column in residuals]))
    return np.concatenate(sums)


def estimates(segments: Sequence[Floats]) -> list[Estimate]:
    """The lift in each outcome over these segments, from their `holdout_sums`.

    Taking a lift off everyone contacted moves the real split's sum along a line. Where that line
    crosses a redrawn split's, the two change rank, so the crossings' quantiles are the interval.
    A bound is infinite when the groups are too small to have that many different splits.
    """
    sums = np.sum(segments, axis=0)
    real, gaps = sums[0], sums[0] - sums[1:]
    differs = gaps[:, :1] < -1e-9
    with np.errstate(divide="ignore", invalid="ignore"):
        values, crossings = real[1:] / real[0], gaps[:, 1:] / gaps[:, :1]
    lows = np.sort(np.where(differs, crossings, -np.inf), axis=0)[_TAIL - 1]
    highs = np.sort(np.where(differs, crossings, np.inf), axis=0)[-_TAIL]
    # Rounded, or the arithmetic's own error could lift a bound of exactly zero above it.
    return [Estimate(*row) for row in np.round([values, lows, highs], 9).T.tolist()]
