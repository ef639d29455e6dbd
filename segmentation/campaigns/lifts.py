"""What a finished campaign changed, for all of its customers and for each segment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from segmentry.campaigns.holdout import generator_for, segment_sizes
from segmentry.campaigns.inference import Floats, estimates, holdout_sums

Verdict = Literal["raised spending", "lowered spending", "too small to tell"]

# With fewer in a group, or fewer buyers, an interval would rest on one or two purchases.
FEWEST = 5
COVARIATES = ("expected_spending", "buy_probability", "spending")


@dataclass(frozen=True)
class Lift:
    """A row of the table `campaign_lifts`, whose comments explain the fields."""

    market: str | None
    campaign: str
    segment_id: int | None
    segment_name: str | None
    contacted: int
    held_out: int
    spending: float | None
    buyer_share: float | None
    lift: float | None = None
    low: float | None = None
    high: float | None = None
    buyer_lift: float | None = None
    buyer_low: float | None = None
    buyer_high: float | None = None

    @property
    def verdict(self) -> Verdict:
        if self.low is not None and self.low > 0:
            return "raised spending"
        if self.high is not None and self.high < 0:
            return "lowered spending"
        return "too small to tell"


def measure_lifts(campaign: str, outcomes: pa.Table) -> list[Lift]:
    """The whole campaign's lift, then each segment's, from sql/campaigns/outcomes.sql."""
    random = generator_for(f"{campaign} redrawn")
    sizes = segment_sizes(outcomes)
    segments = [outcomes.slice(end - n, n) for end, n in zip(np.cumsum(sizes), sizes, strict=True)]
    sums = [
        holdout_sums(
            _matrix(members, ("spent", "has_bought")),
            _matrix(members, COVARIATES),
            members["is_holdout"].to_numpy(),
            random,
        )
        for members in segments
    ]
    by_segment = [_lift(members, [own]) for members, own in zip(segments, sums, strict=True)]
    return [_lift(outcomes, sums, is_whole=True), *by_segment]


def _lift(members: pa.Table, sums: Sequence[Floats], *, is_whole: bool = False) -> Lift:
    is_holdout = members["is_holdout"].to_numpy()
    outcomes = _matrix(members, ("spent", "has_bought"))
    contacted, held_out = outcomes[~is_holdout], int(is_holdout.sum())
    spending, buyer_share = contacted.mean(axis=0).tolist() if len(contacted) else (None, None)
    first = members.slice(0, 1).to_pylist()[0]
    figures: list[float] = []
    if min(len(contacted), held_out, outcomes[:, 1].sum()) >= FEWEST:
        figures = [x for found in estimates(sums) for x in (found.value, found.low, found.high)]
    return Lift(
        None if is_whole else first["market"],
        first["campaign"],
        None if is_whole else first["segment_id"],
        None if is_whole else first["segment_name"],
        len(contacted),
        held_out,
        spending,
        buyer_share,
        *(figures if all(map(math.isfinite, figures)) else ()),
    )


def _matrix(table: pa.Table, columns: Sequence[str]) -> Floats:
    return np.column_stack([table[name].to_numpy() for name in columns]).astype(np.float64)
