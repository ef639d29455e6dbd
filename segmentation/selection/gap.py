"""The gap statistic (Tibshirani, Walther and Hastie 2001, doi:10.1111/1467-9868.00293)."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from segmentry.cluster.arrays import Floats
from segmentry.cluster.checks import as_count, as_seed
from segmentry.cluster.nearest import nearest_two
from segmentry.cluster.prepared import Prepared, prepare
from segmentry.cluster.restarts import best_fit
from segmentry.cluster.search import sweep
from segmentry.cluster.threads import blocks, parallel_map

if TYPE_CHECKING:
    import pandas as pd

BLOCK = 16_384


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
    references = as_count(references, "references", 2)
    sample_size = as_count(sample_size, "sample_size", 2)
    data, seed = prepare(X), as_seed(random_state)
    wcss = {k: fit.wcss for k, fit in sweep(data, ks, random_state=seed).items()}
    return gaps(data, wcss, references, sample_size, seed)


def gaps(
    data: Prepared, wcss: Mapping[int, float], references: int, sample_size: int, seed: int
) -> "pd.DataFrame":
    """The gap table for fits already made. A K's row does not depend on the other Ks."""
    import pandas as pd

    ks = [k for k in wcss if k < data.distinct]
    n, sides = len(data.inverse), box_sides(data)
    logs = np.array(
        parallel_map(
            lambda draw: _reference_logs(sides, n, sample_size, ks, [seed, draw]), range(references)
        )
    )
    table = pd.DataFrame(
        {
            "gap": logs.mean(axis=0) - np.log([wcss[k] for k in ks]),
            "gap_se": logs.std(axis=0) * np.sqrt(1 + 1 / references),
        },
        index=ks,
    )
    return table.reindex(pd.Index(list(wcss), name="k")).reset_index()


def first_gap(table: "pd.DataFrame") -> int | None:
    """Tibshirani's rule: the first K whose gap is within a standard error of the next K's."""
    enough = table.k[table.gap >= (table.gap - table.gap_se).shift(-1)]
    return int(enough.iloc[0]) if len(enough) else None


def box_sides(data: Prepared) -> Floats:
    """The sides of the box around the data along its principal axes.

    WCSS does not change under rotation or shift, so the sides are all that a reference needs.
    """
    parts = blocks(len(data.points), BLOCK)
    mean: Floats = np.einsum("i,ij->j", data.weights, data.points) / data.weights.sum()

    def centred(part: slice) -> Floats:
        return np.subtract(data.points[part].T, mean[:, None], order="C")

    def scatter(part: slice) -> Floats:
        columns = centred(part)
        return np.asarray((columns * data.weights[part]) @ columns.T)

    def ends(part: slice) -> Floats:
        turned = axes.T @ centred(part)
        return np.stack([turned.min(axis=1), turned.max(axis=1)])

    axes = np.linalg.eigh(sum(map(scatter, parts))).eigenvectors
    return np.asarray(np.ptp(np.concatenate([ends(part) for part in parts]), axis=0))


def _reference_logs(
    sides: Floats, n: int, sample_size: int, ks: list[int], seed: list[int]
) -> list[float]:
    """The log WCSS at each K of one reference of n rows, fitted on at most about sample_size."""
    logs = []
    m = 0
    for k in ks:
        if m != (m := min(n, max(sample_size, 20 * k))):
            random = np.random.default_rng(seed)
            rows, fresh = random.random((2, m, len(sides))) * sides
            start = int(random.integers(2**31))
        fit = best_fit(rows, np.ones(m), k, start, n_init=int(np.clip(3_000 // m, 3, 10)))
        wcss = fit.wcss
        if m < n:
            # A fit to m rows flatters them by about as much as it wrongs fresh ones, and both
            # errors shrink as 1/m. This leaves the flattery that n rows would have had.
            wcss += (nearest_two(fresh, fit.centers)[1].sum() - wcss) * (1 - m / n) / 2
        logs.append(np.log(wcss * n / m))
    return logs
