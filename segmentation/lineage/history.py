"""What a run knows of the runs before it."""

from dataclasses import dataclass, field

import pyarrow as pa

from segmentry.lineage.drift import Baseline
from segmentry.lineage.proposals import Invocation, Proposal
from segmentry.model.markets import Market
from segmentry.model.model import Ids, Model
from segmentry.profiles.population import Identity
from segmentry.settings.run import Settings
from segmentry.sources.customer_data import Customers
from segmentry.sql import Row


@dataclass(frozen=True)
class LastingSegments:
    """What segments keep from run to run, by id."""

    identities: dict[int, Identity]
    stability: dict[int, float | None]
    """As it was when they were drawn: refits from aged centres would measure their age."""
    colours: dict[int, int]
    """Of the lineage's ended segments too, those seen last first."""


@dataclass(frozen=True)
class StoredModel:
    """A market's model as a run left it."""

    model: Model
    model_run_id: int
    baseline: Baseline
    segments: LastingSegments
    proposals: list[Proposal]
    has_opinions: bool
    """Whether a stored run has second opinions on this model."""
    settings: Settings


@dataclass(frozen=True)
class PlannedModel:
    """The model that a backfill has worked out for a market on one of its days."""

    model: Model
    segments: LastingSegments


Plan = dict[str | None, PlannedModel]
"""By market."""


@dataclass(frozen=True)
class PreviousRun:
    """A market in the run that this one is compared with. Arrays follow today's roster."""

    segment_ids: Ids
    """Where it had each of today's customers, in whichever market, or ABSENT."""
    sizes: dict[int, int]
    """Its segments' customers, less those who are now in another market."""
    stored: StoredModel | None = None
    other_markets: pa.DictionaryArray | None = None
    """The market that it had each in, where that is not today's."""
    days_ago: int | None = None
    has_dated_orders: bool = False
    features: pa.Table | None = None
    """Each one's features then, for a source without dated orders."""
    under_old_options: Ids | None = None
    """Where its model and its options put each today, if options that define customers changed."""


@dataclass(frozen=True)
class History:
    """Where a run stands among the stored ones. The defaults describe a first run."""

    run_id: int = 1
    fingerprint: str = ""
    lineage: int = 1
    is_repeat: bool = False
    """The same input and settings are stored already, as `run_id`."""
    is_backdated: bool = False
    has_advanced: bool = True
    """Whether the customers are later than the current run's. Only then may a model follow them."""
    previous_run_id: int | None = None
    last_segment_id: int = 0
    models: dict[str | None, StoredModel] = field(default_factory=dict)
    previous: dict[str | None, PreviousRun] = field(default_factory=dict)
    old_options: dict[str, object] = field(default_factory=dict)
    """The previous run's values of the options that now define customers differently."""
    notices: list[Row] = field(default_factory=list)
    """What to say about how this run differs from the current one."""
    invocation: Invocation = field(default_factory=Invocation)


@dataclass(frozen=True)
class RecalledRun:
    """Today's customers, in their markets, and their place among the stored runs."""

    customers: Customers
    settings: Settings
    markets: list[Market]
    history: History
