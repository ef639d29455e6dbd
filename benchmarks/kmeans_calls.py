"""Each public call beside its nearest peer: python -m benchmarks.kmeans_calls [cold] [ROWS,COLUMNS]

`cold` times a whole new process, imports and cached kernels included, on 200 x 3. A size times
warm calls.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial

from benchmarks.timing import best_time, duration, print_table

SETUP = "import numpy as np; from benchmarks.datasets import customers; X = customers({}, {}, 3)"
BARE_SWEEP = "[KMeans(k, n_init=10, random_state=0).fit(X) for k in range(1, 11)]"
MIXTURE = "GaussianMixture(8, covariance_type='spherical', random_state=0).fit(X)"
SCORE = "silhouette_score(X[:10_000], np.arange(len(X))[:10_000] % 4)"
MEDOIDS = "KMedoids(8, metric='euclidean', random_state=0).fit(X[:10_000])"
# Our call, the peer's module, and its call.
CALLS = [
    ("KMeans(8).fit(X)", "sklearn.cluster", "KMeans(8, n_init=10, random_state=0).fit(X)"),
    ("MiniBatchKMeans(8).fit(X)", "sklearn.cluster", "MiniBatchKMeans(8, random_state=0).fit(X)"),
    ("SoftKMeans(8).fit(X)", "sklearn.mixture", MIXTURE),
    ("FuzzyCMeans(8).fit(X)", "sklearn.mixture", MIXTURE),
    ("KMedoids(8).fit(X[:10_000])", "kmedoids", MEDOIDS),
    ("KMedoids(8, n_init=1).fit(X[:10_000])", "kmedoids", MEDOIDS),
    ("sweep(X, range(1, 11))", "sklearn.cluster", BARE_SWEEP),
    ("choose_k(X)", "sklearn.cluster", BARE_SWEEP),
    ("choose_k(X).table", "sklearn.cluster", BARE_SWEEP),
    ("gap_statistic(X)", "sklearn.cluster", BARE_SWEEP),
    (SCORE, "sklearn.metrics", SCORE),
]
METHODS = ("predict", "transform", "score", "predict_proba", "partial_fit")


def name_in(call: str) -> str:
    return call.lstrip("[").partition("(")[0]


def title(call: str) -> str:
    return name_in(call) + ("(n_init=1)" * ("n_init=1)" in call)) + (".table" * (".table" in call))


def row(name: str, ours: float, theirs: float) -> list[str]:
    return [f"`{name}`", duration(ours), duration(theirs), f"{theirs / ours:.1f}x"]


def cold() -> Iterator[list[str]]:
    def run(module: str, call: str) -> float:
        script = f"{SETUP.format(200, 3)}; from {module} import {name_in(call)}; {call}"
        process = partial(subprocess.run, [sys.executable, "-c", script], check=True)
        process()  # Compiles.
        return best_time(process, 2)[0]

    for ours, module, theirs in CALLS:
        yield row(title(ours), run("segmentry", ours), run(module, theirs))


def warm(n: int, d: int) -> Iterator[list[str]]:
    names: dict = {}
    exec(SETUP.format(n, d), names)
    done = {}

    def run(module: str, call: str) -> tuple[float, object]:
        if (module, call) not in done:
            exec(f"from {module} import {name_in(call)}", names)
            eval(call, names | {"X": names["X"][:3_000]})
            time.sleep(0.25)  # A peer's idle threads spin for a while.
            done[module, call] = best_time(partial(eval, call, names), 5, 0.5)
        return done[module, call]

    for call, module, peers_call in CALLS:
        (ours, model), (theirs, peer) = run("segmentry", call), run(module, peers_call)
        yield row(title(call), ours, theirs)
        for method in METHODS:
            broken = (module, method) == ("kmedoids", "transform")  # It raises in kmedoids 0.5.5.
            if hasattr(model, method) and hasattr(peer, method) and not broken:
                X = names["X"][:1024] if method == "partial_fit" else names["X"]
                getattr(model, method)(X[:1024])  # Compiles.
                theirs = best_time(partial(getattr(peer, method), X), 5, 0.2)[0]
                time.sleep(0.1)
                ours = best_time(partial(getattr(model, method), X), 5, 0.2)[0]
                yield row(f"{title(call)}.{method}", ours, theirs)


if __name__ == "__main__":
    for table in sys.argv[1:] or ["cold", "200,3", "100000,3", "30000,50"]:
        rows = cold() if table == "cold" else warm(*map(int, table.split(",")))
        print_table([table, "Segmentry", "Peer", "Speed-up"], rows)
