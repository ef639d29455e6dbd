"""How often the choice of K is right: python -m benchmarks.choosing_accuracy [TABLE ...]

The tables `known`, `shops` and `seeds` read public data from ../shared/data.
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
from segmentry.flows.demo_shop import write_orders
from segmentry.model.scaling import fit_scaling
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


def shops() -> Rows:
    for name in SHOPS:
        runs = [segmentry.segment(DATA / "transactions" / name, seed=seed) for seed in range(5)]
        chosen = runs[0].k_selection.set_index("k").loc[runs[0].k]
        ks = ", ".join(str(run.k) for run in runs)
        yield [name, ks, runs[0].verdict, f"{chosen.stability:.2f}", f"{chosen.smallest_share:.0%}"]


def variations(source: Path) -> Iterator[Floats]:
    """A shop's scaled customers on five dates: all of them, and a random half."""
    features = ["spending", "frequency", "recency"]
    last = date.fromisoformat(str(segmentry.segment(source).summary["as_of"]))
    for days in range(0, 150, 30):
        found = segmentry.segment(source, as_of=last - timedelta(days)).customers
        everyone = found.loc[found.segment_id > 0, features]
        for part in everyone, everyone.sample(frac=0.5, random_state=days):
            values = part.to_numpy(float)
            scaling = fit_scaling(values, features, meanings={name: name for name in features})
            yield scaling.transform(values)


def seeds() -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        write_orders(generated := Path(folder, "generated.parquet"), customers=8_000, seed=11)
        for source in [*(DATA / "transactions" / name for name in SHOPS), generated]:
            ks = [{choose_k(X, random_state=s).k for s in range(5)} for X in variations(source)]
            steady = f"{sum(len(found) == 1 for found in ks)} of {len(ks)}"
            yield [source.name, steady, ", ".join(map(str, sorted(set.union(*ks))))]


def plain_stability(X: Floats, choice: Choice, ks: range, resamples: int = 16) -> Floats:
    """The weakest segment's overlap, with ten restarts on all the rows of each resample."""
    overlaps: dict[int, list[Floats]] = {k: [] for k in ks}
    for seed in range(resamples):
        rows = np.random.default_rng(seed).integers(len(X), size=len(X))
        for k, refit in segmentry.sweep(X[rows], ks, random_state=seed, swaps=False).items():
            both = np.eye(k)[choice.fit_at(k).labels[rows]].T @ np.eye(k)[refit.labels]
            overlaps[k].append((both / (both.sum(1)[:, None] + both.sum(0) - both)).max(axis=1))
    return np.array([np.mean(overlaps[k], axis=0).min() for k in ks])


def shortcuts(n: int = 20_000) -> Rows:
    """The choice from samples and summaries, and with the same figures from all rows."""
    for kind, make in KINDS.items():
        for d in (2, 3, 8):
            X = make(n, d, 11)
            quick = choose_k(X)
            stable = [np.ones(1), *plain_stability(X, quick, range(2, 11))[:, None]]
            with (
                patch.multiple(silhouette, EXACT_ROWS=n * d, SAMPLE_ROWS=n),
                patch.multiple(evidence, GAP_ROWS=n, stabilities=lambda *_, found=stable: found),
            ):
                full = choose_k(X)
            apart = (quick.table - full.table).abs().max()
            yield [
                f"{kind}, {d} columns",
                *(f"{choice.k}, {choice.verdict}" for choice in (quick, full)),
                *(f"{apart[figure]:.3f}" for figure in ("silhouette", "gap", "stability")),
            ]


PICKS = ["Data", "True K", "`choose_k`", *METHODS.values()]
TABLES = {
    "known": (PICKS, known),
    "mixtures": (PICKS, mixtures),
    "noise": (["50 clouds", "natural", "constructed", "unstable", "Gap picks 1"], noise),
    "shops": (["Orders", "K for five seeds", "Verdict", "Stability", "Smallest"], shops),
    "seeds": (["Orders", "The same K for five seeds", "Ks chosen"], seeds),
    "shortcuts": (["Data", "Sampled", "All rows", "Silhouette", "Gap", "Stability"], shortcuts),
}

if __name__ == "__main__":
    for table in sys.argv[1:] or TABLES:
        header, rows = TABLES[table]
        print_table(header, rows())
