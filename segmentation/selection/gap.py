"""The gap statistic (Tibshirani, Walther and Hastie 2001, doi:10.1111/1467-9868.00293)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Floats
from segmentry.cluster.checks import as_count, as_seed
from segmentry.cluster.nearest import nearest_two
from segmentry.cluster.prepared import Prepared, prepare
from segmentry.cluster.quick import Moves, QuickFits, restarts
from segmentry.cluster.search import sweep
from segmentry.cluster.threads import parallel_map
from segmentry.selection.axes import box_sides

if TYPE_CHECKING:
    import pandas as pd

# A reference's fit ends at a squared shift of this share of its variance. That raises the gap by
# 0.0005 at most, a twentieth of its standard error.
SETTLED = 1e-4


@dataclass(frozen=True)
class GapCurve:
    """The gap statistic and its standard error, one of each a K."""

    values: Floats
    errors: Floats


def gap_statistic(
    X: ArrayLike,
    ks: Iterable[int] = range(1, 11),
    *,
    references: int = 40,
    sample_size: int = 4_000,
    random_state: int | None = 0,
) -> "pd.DataFrame":
    """How far log WCSS lies below that of structureless data: columns k, gap and gap_se.

    Each of the `references` is uniform noise in the data's own box, with as many rows as X or
    `sample_size` if that is fewer. The gap is NaN at a K that gives each distinct row a cluster.
    """
    import pandas as pd

    references = as_count(references, "references", 2)
    sample_size = as_count(sample_size, "sample_size", 2)
    data, seed = prepare(X), as_seed(random_state)
    wcss = {k: fit.wcss for k, fit in sweep(data, ks, random_state=seed).items()}
    found = gaps(data, wcss, references, sample_size, seed)
    return pd.DataFrame({"k": list(wcss), "gap": found.values, "gap_se": found.errors})


def gaps(
    data: Prepared, wcss: Mapping[int, float], references: int, sample_size: int, seed: int
) -> GapCurve:
    """For fits already made, by rising K. The gap at one K does not depend on the other Ks."""
    ks = [k for k in wcss if k < data.distinct]
    # WCSS does not change under rotation or shift, so the sides are all that a reference needs.
    n, sides = len(data.inverse), box_sides(data.points, data.weights, data.tree.mean[0])
    sides = sides[sides >= 1e-9 * sides.max()]  # With more columns than rows, most are 0.
    logs = np.full((references, len(wcss)), np.nan)
    logs[:, : len(ks)] = parallel_map(
        lambda draw: _reference_logs(sides, n, sample_size, ks, [seed, draw]), range(references)
    )
    logs[:, : len(ks)] -= np.log([wcss[k] for k in ks])
    return GapCurve(logs.mean(axis=0), logs.std(axis=0) * np.sqrt(1 + 1 / references))


def _noise(random: np.random.Generator, rows: int, sides: Floats) -> Floats:
    noise = random.random((rows, len(sides)))
    noise *= sides
    return noise


def _reference_logs(
    sides: Floats, n: int, sample_size: int, ks: list[int], seed: list[int]
) -> list[float]:
    """The log WCSS at each K of one reference of n rows, fitted on at most about sample_size."""
    logs = []
    for m, group in groupby(ks, lambda k: min(n, max(sample_size, 20 * k))):
        alike, random = list(group), np.random.default_rng(seed)
        rows = _noise(random, m, sides)
        first, count = int(random.integers(2**31)), min(max(3_000 // m, 3), 5)
        moves = restarts(alike, count, [first + k * count for k in alike])
        best = QuickFits(rows, np.ones(m)).best(Moves(moves), SETTLED * float(sides @ sides) / 12)
        fresh = _noise(random, m if m < n else 0, sides)
        for k, centers, wcss in zip(alike, best.centers, best.wcss, strict=True):
            if m < n:
                # A fit's WCSS is too low on its own m rows and about as much too high on fresh
                # ones. That bias shrinks as 1/m, so this leaves the bias that n rows would have.
                wcss += (nearest_two(fresh, centers[:k])[1].sum() - wcss) * (1 - m / n) / 2
            logs.append(np.log(wcss * n / m))
    return logs
