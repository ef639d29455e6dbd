"""k-means and its variants beside their peers, in speed and in quality.

    python -m benchmarks.kmeans                        every table, in about half an hour
    python -m benchmarks.kmeans sweep --rows 100000    some of the rows of one table

The peer of a row is the fastest of scikit-learn, scikit-learn-intelex and, for sweeps, faiss, each
on all cores. Our times include building the index.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import faiss
import kmedoids
import numpy as np
import sklearn.cluster
import sklearn.metrics
import sklearnex.cluster

import segmentry
from benchmarks import kmeans_quality
from benchmarks.datasets import KINDS
from benchmarks.timing import best_time, duration, print_table
from segmentry.cluster.arrays import Floats

KS = range(1, 11)
PEERS = {"scikit-learn": sklearn.cluster.KMeans, "intelex": sklearnex.cluster.KMeans}
HEADER = ["Work", "Data", "Segmentry", "Peer", "Its time", "Speed-up", "Cost / peer's"]

Row = list[object]
Data = Callable[..., Iterator[tuple[str, Floats]]]


def timed(function: Callable[[], object]) -> tuple[float, object]:
    time.sleep(0.25)  # A peer's idle threads spin for a while, and would slow whoever is next.
    return best_time(function, repeats=5, enough=0.5)


def compare(work: str, data: str, ours: Callable, peer: str, theirs: Callable) -> Row:
    """`ours` and `theirs` return a cost, such as WCSS, or one for each K."""
    (our_time, our_cost), (their_time, their_cost) = timed(ours), timed(theirs)
    times = [duration(our_time), peer, duration(their_time), f"{their_time / our_time:.1f}x"]
    ratio = "" if our_cost is None else f"{np.max(np.divide(our_cost, their_cost)):.5f}"
    return [work, data, *times, ratio]


def fastest(trials: dict[str, Callable[[], object]]) -> str:
    """The slower peers would take minutes more, so each first runs a small share of the work."""
    return min(trials, key=lambda name: timed(trials[name])[0])


def peer_fit(peer: str, X: Floats, k: int, n_init: int) -> float:
    if peer != "faiss":
        return PEERS[peer](k, n_init=n_init, random_state=0).fit(X).inertia_
    # faiss runs a fixed number of iterations, and at 100 it comes near the others' WCSS.
    fit = faiss.Kmeans(X.shape[1], k, niter=100, nredo=n_init, max_points_per_centroid=len(X))
    return fit.train(X.astype(np.float32))


def sweeps(data: Data) -> Iterator[Row]:
    def ours(X: Floats) -> list[float]:
        return [fit.wcss for fit in segmentry.sweep(X, KS).values()]

    def theirs(peer: str, X: Floats, ks: range = KS, n_init: int = 10) -> list[float]:
        return [peer_fit(peer, X, k, n_init) for k in ks]

    sizes = [(10**6, 2), (10**6, 3), (10**5, 2), (10**5, 3), (200_000, 8), (200_000, 20), (1000, 3)]
    for size in sizes:
        for name, X in data(size):
            trial = (X, KS, 10) if len(X) <= 1000 else (X[:50_000], range(6, 7), 3)
            peer = fastest({p: partial(theirs, p, *trial) for p in [*PEERS, "faiss"]})
            yield compare("`sweep`", name, partial(ours, X), peer, partial(theirs, peer, X))


def single_runs(data: Data) -> Iterator[Row]:
    def run(estimator: type, X: Floats, start: Floats, max_iter: int = 10_000) -> float:
        return estimator(len(start), init=start, n_init=1, tol=0, max_iter=max_iter).fit(X).inertia_

    for (name, X), k in product(data((10**6, 3), (10**6, 8), (200_000, 50)), (8, 64)):
        start = X[np.random.default_rng(0).choice(len(X), k, replace=False)]
        peer = fastest({p: partial(run, PEERS[p], X, start, 10) for p in PEERS})
        ours, theirs = (partial(run, e, X, start) for e in (segmentry.KMeans, PEERS[peer]))
        yield compare(f"One Lloyd run, K={k}", name, ours, peer, theirs)


def predictions(data: Data) -> Iterator[Row]:
    def predict(model: object, X: Floats) -> None:
        model.predict(X)

    for name, X in data((10**6, 3), (200_000, 50)):
        peers = {p: partial(predict, PEERS[p](8, n_init=1).fit(X[:9999]), X) for p in PEERS}
        peer, ours = fastest(peers), partial(predict, segmentry.KMeans(8).fit(X[:9999]), X)
        yield compare("`predict`, K=8", name, ours, peer, peers[peer])


def silhouettes(data: Data) -> Iterator[Row]:
    for name, X in data((20_000, 3)):
        labels = segmentry.KMeans(5).fit(X).labels_
        ours, theirs = (
            partial(m.silhouette_score, X, labels) for m in (segmentry, sklearn.metrics)
        )
        yield compare("Exact silhouette", name, ours, "scikit-learn", theirs)


def minibatches(data: Data) -> Iterator[Row]:
    def fit(module: object, X: Floats) -> float:
        return module.MiniBatchKMeans(8, random_state=0).fit(X).inertia_

    for name, X in data((10**6, 3), (200_000, 20)):
        ours, theirs = (partial(fit, module, X) for module in (segmentry, sklearn.cluster))
        yield compare("`MiniBatchKMeans`, K=8", name, ours, "scikit-learn", theirs)


def medoids(data: Data) -> Iterator[Row]:
    def ours(X: Floats) -> float:
        return segmentry.KMedoids(8).fit(X).inertia_

    def theirs(X: Floats) -> float:
        return kmedoids.fasterpam(sklearn.metrics.pairwise_distances(X), 8, random_state=0).loss

    for name, X in data((2000, 3), (10_000, 3), (10_000, 20)):
        yield compare("`KMedoids`, K=8", name, partial(ours, X), "kmedoids", partial(theirs, X))


def growth(data: Data) -> Iterator[Row]:
    for name, X in data((10**7, 3)):
        small, large = (timed(partial(segmentry.sweep, part, KS))[0] for part in (X[: 10**6], X))
        tracemalloc.start()
        segmentry.sweep(X, KS)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield [name, duration(large), f"{large / small:.1f}x", f"{peak / X.nbytes:.1f}x"]


SPEED = {
    "sweep": sweeps,
    "lloyd": single_runs,
    "predict": predictions,
    "silhouette": silhouettes,
    "minibatch": minibatches,
    "medoids": medoids,
}


def main() -> None:
    tables = [*SPEED, "growth", "quality"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}")
    parser.add_argument("--kind", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--rows", nargs="+", type=int)
    parser.add_argument("--columns", nargs="+", type=int)
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    if unknown := set(options.tables) - set(tables):
        parser.error(f"there is no table {unknown.pop()}")
    chosen = options.tables or tables

    def data(*sizes: tuple[int, int]) -> Iterator[tuple[str, Floats]]:
        for (n, d), kind in product(sizes, options.kind):
            if n in (options.rows or [n]) and d in (options.columns or [d]):
                yield f"{kind}, {n:,} x {d}", KINDS[kind](n, d, options.seed)

    for d, estimator in product(
        (3, 8), (segmentry.KMeans, segmentry.MiniBatchKMeans, segmentry.KMedoids)
    ):
        estimator().fit(X := KINDS["blobs"](20_000, d))  # Compiles, or loads what is compiled.
    segmentry.silhouette_score(X[:100], np.arange(100) % 2)
    if speed := [SPEED[name] for name in chosen if name in SPEED]:
        print_table(HEADER, (row for table in speed for row in table(data)))
    if "growth" in chosen:
        print_table(["Data", "`sweep`", "Time / time at 1M", "Memory / matrix"], growth(data))
    if "quality" in chosen:
        kmeans_quality.print_tables()


if __name__ == "__main__":
    main()
