"""Drawing the hold-out: random, exact in size, and balanced over segments and expected spending."""

from hashlib import sha256

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Counts = NDArray[np.int64]


def generator_for(campaign: str) -> np.random.Generator:
    """The same random numbers for one name, and unrelated ones for any other."""
    return np.random.default_rng(int.from_bytes(sha256(campaign.encode()).digest()))


def segment_sizes(members: pa.Table) -> Counts:
    """How many of these customers, who are sorted by market and segment, each segment has."""
    counts = members.group_by(["market", "segment_id"]).aggregate([([], "count_all")])
    in_order = counts.sort_by([("market", "ascending"), ("segment_id", "ascending")])
    return np.asarray(in_order["count_all"], dtype=np.int64)


def draw_holdout(sizes: Counts, share: float, random: np.random.Generator) -> NDArray[np.bool_]:
    """Who is held out, of customers listed segment by segment and then by expected spending.

    `sizes` are the segments'. Everyone has the same chance, and each segment gives its share to
    within one customer.
    """
    total = int(sizes.sum())
    # Rounding the running total from a random start is fair to every segment, and exact in sum.
    running = (np.cumsum(sizes) * round(total * share) + random.integers(total)) // total
    parts = []
    for size, count in zip(sizes, np.diff(running, prepend=0), strict=True):
        is_holdout = np.zeros(size, dtype=np.bool_)
        is_holdout[one_from_each_block(size, count, 1, random)] = True
        parts.append(is_holdout)
    return np.concatenate(parts)


def one_from_each_block(size: int, blocks: int, draws: int, random: np.random.Generator) -> Counts:
    """A (draws, blocks) array of positions below `size`, one from each block of neighbours.

    Blocks differ in length by up to one, so they start at a random place and wrap around.
    """
    edges = np.arange(blocks + 1) * size // max(blocks, 1)
    within = (random.random((draws, blocks)) * np.diff(edges)).astype(np.int64)
    return (edges[:-1] + within + random.integers(size, size=(draws, 1))) % size
