"""The speed of choosing K, beside scikit-learn: python -m benchmarks.choosing [TABLE ...]"""

import sys
from collections.abc import Iterator
from functools import partial

from sklearn import cluster, metrics

from benchmarks.datasets import customers
from benchmarks.timing import best_time, duration, print_table
from segmentry.cluster.search import sweep
from segmentry.selection.choice import choose_k
from segmentry.selection.indices import calinski_harabasz_score, davies_bouldin_score
from segmentry.selection.silhouette import silhouette_score

SIZES = {
    "tiny": [(200, 3), (1_000, 3), (1_000, 10), (1_000, 50)],
    "small": [(4_000, 3), (100_000, 3), (9_000, 17), (5_000, 200)],
    "large": [(1_000_000, 3)],
}
SCORES = [
    (silhouette_score, 20_000, 3),
    (silhouette_score, 10_000, 20),
    (silhouette_score, 8_000, 200),
    (davies_bouldin_score, 1_000_000, 3),
    (calinski_harabasz_score, 1_000_000, 3),
]


def choosing(sizes: list[tuple[int, int]]) -> Iterator[list[str]]:
    for n, d in sizes:
        X = customers(n, d, seed=11)
        choose_k(X[:5_000])
        ours, _ = best_time(partial(choose_k, X))
        tabled, _ = best_time(lambda X=X: choose_k(X).table)
        peer, _ = best_time(
            lambda X=X: [cluster.KMeans(k, n_init=10, random_state=0).fit(X) for k in range(1, 11)]
        )
        yield [
            f"{n:,} x {d}",
            duration(peer),
            *(f"{duration(t)}, {peer / t:.1f}x" for t in (ours, tabled)),
        ]


def scoring() -> Iterator[list[str]]:
    for score, n, d in SCORES:
        X = customers(n, d, seed=11)
        labels = sweep(X, [5])[5].labels
        ours, value = best_time(partial(score, X, labels))
        peer, expected = best_time(partial(getattr(metrics, score.__name__), X, labels))
        times = [duration(ours), duration(peer), f"{peer / ours:.1f}x"]
        yield [f"`{score.__name__}`", f"{n:,} x {d}", *times, f"{abs(value / expected - 1):.0e}"]


if __name__ == "__main__":
    for table in sys.argv[1:] or [*SIZES, "scores"]:
        if table == "scores":
            header = ["Score", "Size", "Segmentry", "scikit-learn", "Ratio", "Relative difference"]
            print_table(header, scoring())
        else:
            header = ["Size", "scikit-learn's bare sweep", "`choose_k`", "With its `table`"]
            print_table(header, choosing(SIZES[table]))
