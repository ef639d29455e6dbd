"""How good k-means' answers are, on public data whose best answers are known."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import best_time, duration, print_table
from segmentry import KMeans
from segmentry.cluster.arrays import Floats
from segmentry.cluster.nearest import nearest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "benchmarks"
SEEDS = range(10)
LABELLED = ("s1", "s2", "s3", "s4", "a1", "a2", "a3", "unbalance", "birch1")


def read(name: str) -> Floats:
    if (DATA / f"{name}.csv").exists():
        return np.loadtxt(DATA / f"{name}.csv", delimiter=",", skiprows=1)
    return np.loadtxt(next(DATA.glob(f"*/{name}.data.gz")))


def fit_seeds(estimator: type, X: Floats, k: int) -> tuple[list, float]:
    """A fit for each seed, and the mean time of one."""
    fits = [estimator(n_clusters=k, random_state=seed) for seed in SEEDS]
    seconds, _ = best_time(lambda: [fit.fit(X) for fit in fits], repeats=1)
    return fits, seconds / len(fits)


def mean_wcss(fits: list) -> float:
    return float(np.mean([fit.inertia_ for fit in fits]))


def best_known() -> Iterator[list[object]]:
    with (DATA / "best_known.csv").open() as file:
        known = list(csv.DictReader(file))
    for name in ("iris", "ruspini"):
        excess = {
            row["k"]: mean_wcss(fit_seeds(KMeans, read(name), int(row["k"]))[0])
            / float(row["wcss"])
            - 1
            for row in known
            if row["dataset"] == name
        }
        worst = max(excess, key=excess.__getitem__)
        yield [name, "2 to 10", f"{abs(excess[worst]):.4%}", worst]


def breathing() -> Iterator[list[object]]:
    from bkmeans import BKMeans

    for name in ("u1060", "pcb3038"):
        for k in (10, 20, 30, 50):
            (ours, time), (theirs, peer_time) = (
                fit_seeds(e, read(name), k) for e in (KMeans, BKMeans)
            )
            ratio = mean_wcss(ours) / mean_wcss(theirs)
            yield [name, k, f"{ratio:.4f}", duration(time), duration(peer_time)]


def true_clusters() -> Iterator[list[object]]:
    for name in LABELLED:
        X, labels = read(name), np.loadtxt(DATA / "sipu" / f"{name}.labels0.gz")
        truth = np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])
        fits, seconds = fit_seeds(KMeans, X, len(truth))
        found = sum(len(set(nearest(fit.cluster_centers_, truth))) == len(truth) for fit in fits)
        yield [name, len(truth), f"{found} of {len(fits)}", duration(seconds)]


def print_tables() -> None:
    if not DATA.is_dir():
        print("The quality tables need the public data in ../shared/data/benchmarks.")
        return
    KMeans().fit(read("birch1"))
    print_table(
        ["Data", "K", "Largest excess of mean WCSS over the best known", "At K"], best_known()
    )
    print_table(["Data", "K", "Mean WCSS / bkmeans'", "Segmentry", "bkmeans"], breathing())
    print_table(["Data", "K", "Seeds that find every cluster", "Time"], true_clusters())
