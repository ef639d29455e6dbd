"""A market at each stage of a run. Every step takes one stage and gives the next.

Market -> RecalledMarket -> ScaledMarket -> FittedMarket -> DescribedMarket
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import pyarrow as pa

from segmentry.lineage.drift import Baseline, Drift
from segmentry.lineage.history import PreviousRun, StoredModel
from segmentry.lineage.matching import Match
from segmentry.model.fitting import ScaledCustomers
from segmentry.model.markets import Market
from segmentry.model.model import Model
from segmentry.sql import Row
from segmentry.stages.tables import Tables


@dataclass(frozen=True)
class MarketStage:
    market: Market


@dataclass(frozen=True)
class RecalledMarket(MarketStage):
    """With what earlier runs stored about it."""

    stored: StoredModel | None
    previous: PreviousRun | None
    is_backdated: bool


@dataclass(frozen=True)
class ScaledMarket(MarketStage):
    """With its customers as a scaled matrix."""

    recalled: RecalledMarket
    customers: ScaledCustomers


@dataclass(frozen=True)
class FitSummary:
    """How a market's model was arrived at. The fields are columns of `runs`."""

    k: int
    verdict: str
    reason: str
    runner_up: int | None
    wcss: float
    fresh_wcss: float
    stop_reason: str
    iterations: int
    refit_reason: str | None


@dataclass(frozen=True)
class FittedMarket(MarketStage):
    """With its model. A new model has provisional ids until it is numbered."""

    recalled: RecalledMarket
    model: Model
    baseline: Baseline | None
    """The stored model's, or None if the model is new."""
    match: Match
    summary: FitSummary
    drift: list[Drift]
    tables: Tables

    @property
    def is_new(self) -> bool:
        return self.baseline is None


@dataclass(frozen=True)
class CustomerColumn:
    """A column that a step adds to `current_customers`."""

    name: str
    about: str
    """Its SQL comment."""
    values: pa.Array | pa.ChunkedArray
    """Row for row with the market's roster."""


@dataclass(frozen=True)
class DescribedMarket(MarketStage):
    """With every row that the run stores about it."""

    members: pa.Table
    """Its rows of `customer_segments`, row for row with its roster."""
    tables: Tables
    columns: tuple[CustomerColumn, ...] = ()
    summary: FitSummary | None = None
    """None if the market could not be segmented. Then `problem` says why."""
    problem: str | None = None
    kept_model_run_id: int | None = None
    """The earlier run whose model this one uses, if any."""

    def adding(self, tables: Tables, columns: Sequence[CustomerColumn] = ()) -> Self:
        """The same market with more to store. Rows for a table that it has already are appended."""
        return replace(self, tables=_merged(self.tables, tables), columns=(*self.columns, *columns))


def _merged(first: Tables, second: Tables) -> Tables:
    def rows(table: pa.Table | list[Row]) -> list[Row]:
        return table if isinstance(table, list) else table.to_pylist()

    both = {name: rows(first[name]) + rows(second[name]) for name in first.keys() & second.keys()}
    return first | second | both
