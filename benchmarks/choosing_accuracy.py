"""How often the choice of K is right: python -m benchmarks.choosing_accuracy [TABLE ...]

The tables `known`, `seeds` and `bootstrap` read public data from ../shared/data.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from unittest.mock import patch

import numpy as np

import segmentry
from benchmarks.datasets import KINDS
from benchmarks.timing import print_table
from segmentry.cluster.arrays import Floats
from segmentry.cluster.descent import StepLimits
from segmentry.cluster.nearest import nearest
from segmentry.cluster.quick import MOST_STEPS, Moves, QuickFits, restarts
from segmentry.cluster.threads import parallel_map
from segmentry.flows.demo_shop import write_orders
from segmentry.selection import evidence, silhouette
from segmentry.selection.choice import Choice, choose_k

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
KNOWN = {"s1": 15, "s2": 15, "s3": 15, "s4": 15, "a1": 20, "r15": 15, "unbalance": 8}
KNOWN |= {"hepta": 7, "tetra": 4, "ruspini": 4}
SHOPS = [
    "online_retail.parquet",
    "online_retail_II_2009_2010.parquet",
    "Retail_Data_Transactions.csv",
    "superstore.csv",
    "superstore_mm-dd-yy.csv",
    "superstore_eu_pounds.csv",
]
METHODS = {
    "elbow": "Elbow",
    "silhouette": "Silhouette",
    "gap": "Gap",
    "largest_gap": "Largest gap",
    "davies_bouldin": "Davies-Bouldin",
    "calinski_harabasz": "Calinski-Harabasz",
    "stability": "Stability",
}
Rows = Iterator[list[object]]


def mixture(seed: int) -> tuple[Floats, int]:
    """2 to 10 Gaussian groups of unequal size and spread, at least 6 deviations apart."""
    rng = np.random.default_rng([2027, seed])
    k, d, n = int(rng.integers(2, 11)), rng.integers(2, 9), rng.choice([300, 1_000, 3_000])
    sizes = (n * (0.03 + rng.dirichlet(np.ones(k)) * (1 - 0.03 * k))).astype(int)
    spreads = rng.uniform(0.7, 1.4, k)
    side, centers = 6 * k ** (1 / d) * rng.uniform(1, 3), np.empty((0, d))
    while (found := len(centers)) < k:
        center = rng.uniform(0, side := side * 1.001, d)
        room = 3 * (spreads[:found] + spreads[found])
        if (np.linalg.norm(centers - center, axis=1) >= room).all():
            centers = np.vstack([centers, center])
    group = np.repeat(np.arange(k), sizes)
    return centers[group] + spreads[group, None] * rng.normal(size=(len(group), d)), k


def z_scored(X: Floats) -> Floats:
    return (X - X.mean(axis=0)) / X.std(axis=0)


def answers(choice: Choice) -> list[int | None]:
    return [choice.k, *(choice.picks[method] for method in METHODS)]


def known() -> Rows:
    for name, k in KNOWN.items():
        path = next(DATA.glob(f"benchmarks/**/{name}.[dc]*"))
        X = np.loadtxt(path, delimiter=",", skiprows=1) if name == "ruspini" else np.loadtxt(path)
        raw, scaled = (choose_k(form, k_max=25, min_share=0) for form in (X, z_scored(X)))
        pairs = zip(answers(raw), answers(scaled), strict=True)
        yield [name, k, *(a if a == b else f"{a} ({b})" for a, b in pairs)]


def mixtures(seeds: range = range(50)) -> Rows:
    right = np.zeros(1 + len(METHODS))
    for seed in seeds:
        X, k = mixture(seed)
        choice = choose_k(z_scored(X) if seed % 2 else X, k_max=25)
        right += [answer == k for answer in answers(choice)]
    name = f"{len(seeds)} mixtures, half z-scored"
    yield [name, "2 to 10", *(f"{count / len(seeds):.0%}" for count in right)]


def noise() -> Rows:
    for kind in ("uniform", "normal", "lognormal"):
        choices = []
        for seed in range(50):
            shape = ([100, 300, 1_000, 3_000][seed % 4], [2, 3, 4, 5, 8][seed % 5])
            choices.append(choose_k(getattr(np.random.default_rng(seed), kind)(size=shape)))
        verdicts = Counter(choice.verdict for choice in choices)
        ones = sum(choice.picks["gap"] == 1 for choice in choices)
        yield [kind, *(verdicts[v] for v in ("natural", "constructed", "unstable")), ones]


def variations(source: Path) -> Iterator[Floats]:
    """A shop's scaled customers on five dates: all of them, and a random half."""
    last = date.fromisoformat(str(segmentry.segment(source, k_max=1, horizon=0).summary["as_of"]))
    for days in range(0, 150, 30):
        found = segmentry.segment(
            source, as_of=last - timedelta(days), k_max=1, horizon=0
        ).customers
        everyone = found[found.segment_id > 0]
        for part in everyone, everyone.sample(frac=0.5, random_state=days):
            yield segmentry.CustomerScaler().fit_transform(part)


def seeds() -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        write_orders(generated := Path(folder, "generated.parquet"), customers=8_000, seed=11)
        for source in [*(DATA / "transactions" / name for name in SHOPS), generated]:
            ks = [{choose_k(X, random_state=s).k for s in range(5)} for X in variations(source)]
            steady = f"{sum(len(found) == 1 for found in ks)} of {len(ks)}"
            yield [source.name, steady, ", ".join(map(str, sorted(set.union(*ks))))]


def plain_stability(X: Floats, choice: Choice, k: int) -> float:
    """The weakest segment's overlap, with ten restarts on all the rows of each resample.

    Resamples are added until the standard error is under 0.01, so that the noise in this figure
    is small beside that in the one it checks.
    """
    labels, overlaps = choice.fit_at(k).labels, []
    for seed in range(1_000):
        rows = np.random.default_rng([1, seed]).integers(len(X), size=len(X))
        rows, copies = np.unique(rows, return_counts=True)
        starts = Moves(restarts(k, 10, 1_000 + 10 * seed))
        ends = QuickFits(X[rows], copies * 1.0).descend(starts, StepLimits(MOST_STEPS))
        refit = nearest(X[rows], ends.centers[0, ends.wcss.argmin()])
        both = (np.eye(k)[labels[rows]].T * copies) @ np.eye(k)[refit]
        overlaps.append((both / (both.sum(1)[:, None] + both.sum(0) - both)).max(axis=1))
        if seed >= 50 and np.std(overlaps, axis=0).max() < 0.01 * np.sqrt(seed):
            break
    return float(np.mean(overlaps, axis=0).min())


def against_plain(X: Floats, choice: Choice) -> list[str]:
    """How far stability is from a plain bootstrap's: at the chosen K, on average and at most."""
    ks = range(2, 11)
    plain = parallel_map(lambda k: plain_stability(X, choice, k), ks)
    apart = (choice.table.set_index("k").stability[ks] - plain).abs()
    return [f"{figure:.3f}" for figure in (apart[choice.k], apart.mean(), apart.max())]


def bootstrap() -> Rows:
    for name in SHOPS[:4]:
        found = segmentry.segment(DATA / "transactions" / name, k_max=1, horizon=0).customers
        X = segmentry.CustomerScaler().fit_transform(found[found.segment_id > 0])
        yield [name, *against_plain(X, choose_k(X))]


def shortcuts(n: int = 20_000) -> Rows:
    """The figures from samples and summaries, against the same figures from all rows."""
    for kind, make in KINDS.items():
        for d in (2, 3, 8):
            X = make(n, d, 11)
            quick = choose_k(X)
            with (
                patch.multiple(silhouette, EXACT_ROWS=n * d, SAMPLE_ROWS=n),
                patch.multiple(evidence, GAP_ROWS=n),
            ):
                full = choose_k(X)
            yield [
                f"{kind}, {d} columns",
                *(f"{(quick.table[own] - full.table[own]).abs().max():.3f}" for own in SAMPLED),
                *against_plain(X, quick),
            ]


SAMPLED = ["silhouette", "gap"]
STABILITY = ["Stability at the chosen K", "On average", "At most"]
PICKS = ["Data", "True K", "`choose_k`", *METHODS.values()]
TABLES = {
    "known": (PICKS, known),
    "mixtures": (PICKS, mixtures),
    "noise": (["50 clouds", "natural", "constructed", "unstable", "Gap picks 1"], noise),
    "seeds": (["Orders", "The same K for five seeds", "Ks chosen"], seeds),
    "bootstrap": (["Orders", *STABILITY], bootstrap),
    "shortcuts": (["Data", "Silhouette", "Gap", *STABILITY], shortcuts),
}

if __name__ == "__main__":
    for table in sys.argv[1:] or TABLES:
        header, rows = TABLES[table]
        print_table(header, rows())
