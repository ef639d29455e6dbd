"""A market at each stage of a run. Every step takes one stage and gives the next.

Market -> RecalledMarket -> ScaledMarket -> FittedMarket -> DescribedMarket
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import pyarrow as pa

from segmentry.lineage.drift import Drift
from segmentry.lineage.history import LastingSegments, PlannedModel, PreviousRun, StoredModel
from segmentry.lineage.matching import Match
from segmentry.lineage.proposals import Invocation, Proposal
from segmentry.model.fitting import ScaledCustomers
from segmentry.model.markets import Market
from segmentry.model.model import Model
from segmentry.sql import Row
from segmentry.stages.tables import Tables

ModelChange = Literal["fitted", "kept", "followed", "redrawn"]


@dataclass(frozen=True)
class MarketStage:
    market: Market


@dataclass(frozen=True)
class RecalledMarket(MarketStage):
    """With what earlier runs stored about it."""

    stored: StoredModel | None
    previous: PreviousRun | None
    planned: PlannedModel | None
    run_id: int
    is_backdated: bool
    has_advanced: bool
    invocation: Invocation
    """The last four are as in History."""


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
    model_change: ModelChange
    refit_reason: str | None


@dataclass(frozen=True)
class FittedMarket(MarketStage):
    """With its model. A new model has provisional ids until it is numbered."""

    recalled: RecalledMarket
    model: Model
    match: Match
    summary: FitSummary
    tables: Tables
    drift: list[Drift] = field(default_factory=list)
    proposal: Proposal | None = None
    """To redraw the segments."""

    @property
    def is_drawn(self) -> bool:
        """Whether this run drew the segments, and did not carry them on from another day."""
        return self.summary.model_change in ("fitted", "redrawn") and not self.recalled.planned

    @property
    def earlier_segments(self) -> LastingSegments:
        earlier = self.recalled.planned or self.recalled.stored
        return earlier.segments if earlier else LastingSegments({}, {}, {})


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
