"""What k-means takes for granted, checked against the data and its segments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.selection.connected_pieces import ConnectedPieces
from segmentry.selection.partition import Partition
from segmentry.selection.samples import SharedSamples, StratifiedSample, covering_sample
from segmentry.selection.separation import Separation

ELONGATED = 3.0  # A group's length over its width.
UNEQUAL_SIZES = 15.0  # The largest segment's customers over the smallest's.
UNEQUAL_SPREADS = 3.0  # The loosest segment's width over the tightest's.
MANY_FEATURES = 10
DUPLICATE = 0.95  # Correlation.
ENOUGH_ROWS = 20  # To judge a segment's shape or spread.
OTHER_METHODS = "Compare the second opinions, whose methods can follow such shapes"


@dataclass(frozen=True)
class FailedAssumption:
    """An assumption that fails, and what to do about it."""

    message: str
    advice: str


def findings(
    samples: SharedSamples,
    clusters: Partition,
    sample: StratifiedSample,
    apart: Separation,
    names: Sequence[str],
) -> list[FailedAssumption]:
    """`apart` is how the segments separate in `sample`."""
    return [
        *_shape(ConnectedPieces(samples), sample, apart),
        *_balance(clusters, sample),
        *_features(covering_sample(clusters, 4_000), names),
    ]


def _shape(
    connected: ConnectedPieces, sample: StratifiedSample, apart: Separation
) -> Iterator[FailedAssumption]:
    found = apart.convincing(connected.curved)
    if connected.curved and not found:
        yield FailedAssumption(
            "k-means does not suit the shape of this data: its groups are curved or nested "
            "(non-convex), and k-means can only cut them into round pieces.",
            f"{OTHER_METHODS}, or choose features in which the groups are compact.",
        )
        return
    # A lone continuum is no group, however long: k-means cuts it into round pieces as it should.
    groups = _large(sample) if found else connected.pieces
    if len(groups) > 1 and (longest := max(map(_elongation, groups))) >= ELONGATED:
        yield FailedAssumption(
            f"The groups are elongated, up to {longest:.0f} times as long as wide. k-means expects "
            "round ones, and may cut across them.",
            f"{OTHER_METHODS}, or give the features that part the groups more --weights.",
        )


def _large(sample: StratifiedSample) -> list[Floats]:
    return [rows for rows in sample.split(sample.rows) if len(rows) >= ENOUGH_ROWS]


def _elongation(rows: Floats) -> float:
    """The spread along the longest axis over that along the next; 1 for rows on a line."""
    variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(rows.T)))
    if len(variances) < 2 or variances[-2] <= 1e-9 * variances[-1]:
        return 1.0
    return float(np.sqrt(variances[-1] / variances[-2]))


def _balance(clusters: Partition, sample: StratifiedSample) -> Iterator[FailedAssumption]:
    if (ratio := clusters.sizes.max() / clusters.sizes.min()) >= UNEQUAL_SIZES:
        yield FailedAssumption(
            f"The segments are very unequal in size: the largest has {ratio:,.0f} times the "
            "customers of the smallest. k-means tends to split large groups and absorb small ones.",
            "Check that the smallest is worth its own campaign. Raise --min-share to rule it out, "
            "or --k-min to divide the largest.",
        )
    spreads = [np.sqrt(rows.var(axis=0).sum()) for rows in _large(sample)]
    if spreads and max(spreads) >= UNEQUAL_SPREADS * min(spreads) > 0:
        yield FailedAssumption(
            f"The segments are very unequal in density: the loosest is "
            f"{max(spreads) / min(spreads):,.0f} times as wide as the tightest, so customers at "
            "its edge may be given to a tighter neighbour.",
            "Treat customers with a low confidence with care, and compare the Gaussian mixture's "
            "second opinion, which allows for unequal spread.",
        )


def _features(sample: StratifiedSample, names: Sequence[str]) -> Iterator[FailedAssumption]:
    varying = np.flatnonzero(np.ptp(sample.rows, axis=0) > 0)
    if len(varying) > MANY_FEATURES:
        yield FailedAssumption(
            f"There are {len(varying)} features. In so many dimensions all customers are about "
            "equally far apart, and segments blur.",
            "Name the few that matter to your campaigns with --features.",
        )
    if len(varying) < 2 or len(sample.rows) < ENOUGH_ROWS:
        return
    covariance = np.cov(sample.rows[:, varying].T, aweights=sample.row_weights)
    spread = np.sqrt(np.diag(covariance))
    correlation = np.abs(np.triu(covariance / spread / spread[:, None], 1))
    pairs = sorted(np.argwhere(correlation >= DUPLICATE), key=lambda p: -correlation[*p])
    if pairs:
        listed = [
            f'"{names[varying[i]]}" and "{names[varying[j]]}" (correlation {correlation[i, j]:.2f})'
            for i, j in pairs[:3]
        ]
        more = f"; and {len(pairs) - 3} more pair(s)" if len(pairs) > 3 else ""
        yield FailedAssumption(
            f"Some features are nearly duplicates, so what they measure counts twice: "
            f"{'; '.join(listed)}{more}.",
            "Keep one of each pair with --features, or lower their --weights.",
        )
