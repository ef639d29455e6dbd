"""Whether the default segments are worth acting on: python -m benchmarks.segment_quality [WORD ...]

Each shop is segmented 90 days before its last order, with five seeds. The table gives the share of
the variance in the next 90 days' log spending that the segments explain, beside the share that
eight segments explain. A WORD keeps the shops that have it in their name. Public files are read
from ../shared/data.
"""

import sys
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial

import numpy as np
import pandas as pd

import segmentry
from benchmarks import real_shops, shops
from benchmarks.timing import print_table

HELD_OUT = timedelta(90)
OTHER_SEEDS = range(1, 5)
SOURCES: dict[str, Callable[[], pd.DataFrame]] = {
    **{name: partial(real_shops.orders, name) for name in real_shops.YEARS + real_shops.NAMES},
    "CDNOW": shops.cdnow,
    **{f"generated {kind}": partial(shops.orders, kind, 4_000) for kind in shops.SHOPS},
}


def explained(segment_ids: pd.Series, later_spending: pd.Series) -> float:
    """The R squared of log(1 + spending) on the segments, among the clustered customers."""
    segment_ids = segment_ids[segment_ids > 0]
    logs = np.log1p(later_spending[segment_ids.index].clip(lower=0))
    return float(logs.groupby(segment_ids).transform("mean").var() / logs.var())


def measure(orders: pd.DataFrame) -> list[object]:
    segment = partial(segmentry.segment, orders, horizon=0)
    whole = segment(k_max=1)
    cut = date.fromisoformat(str(whole.summary["as_of"])) - HELD_OUT
    run, at_eight = segment(as_of=cut), segment(as_of=cut, k_min=8, k_max=8)
    ours, eight, at_end = (own.customers.set_index("customer_id") for own in (run, at_eight, whole))
    later = at_end.spending - ours.spending
    share, most = explained(ours.segment_id, later), explained(eight.segment_id, later)
    clustered = ours[ours.segment_id > 0]
    top = clustered.groupby("segment_id").spending.mean().idxmax()
    scaled = segmentry.CustomerScaler().fit_transform(clustered)
    ks = [run.k, *(segmentry.choose_k(scaled, random_state=seed).k for seed in OTHER_SEEDS)]
    return [
        ", ".join(map(str, ks)),
        run.verdict,
        f"{run.segments.stability.min():.2f}",
        f"{share:.3f}",
        f"{share / most:.0%}",
        f"{(clustered.segment_id == top).mean():.0%}",
    ]


def rows(words: list[str]) -> Iterator[list[object]]:
    for name, read in SOURCES.items():
        if not words or any(word in name for word in words):
            yield [name, *measure(read())]


if __name__ == "__main__":
    header = ["Orders", "K for five seeds", "Verdict", "Stability", "Explained", "Beside K=8"]
    print_table([*header, "Top segment"], rows(sys.argv[1:]))
