"""The stored rows that several sections read. sql/tables/ explains each column.

A row that one section reads is declared in that section's module.
"""

from dataclasses import dataclass
from datetime import date, datetime

from segmentry.profiles.axes import Axis
from segmentry.reports.palette import Key
from segmentry.reports.tables import TableRow


@dataclass(frozen=True)
class RunRow(TableRow):
    TABLE = "runs"
    as_of: date | None
    k: int
    verdict: str
    reason: str
    runner_up: int | None
    wcss: float
    fresh_wcss: float | None
    stop_reason: str | None
    iterations: int | None
    customers: int
    clustered: int
    outliers: int
    problem: str | None
    is_current: bool
    previous_run_id: int | None
    model_run_id: int
    model_change: str | None
    refit_reason: str | None
    changed_options: str | None
    source: str
    source_kind: str
    source_columns: str | None
    first_date: date | None
    settings: str | None
    version: str
    created_at: datetime


@dataclass(frozen=True)
class SegmentRow(TableRow):
    TABLE = "segments"
    segment_id: int
    name: str
    description: str
    action: str | None
    rule: str | None
    rule_accuracy: float | None
    customers: int
    customer_share: float
    revenue: float | None
    revenue_share: float | None
    stability: float | None
    silhouette: float | None
    colour: int | None

    @property
    def key(self) -> Key:
        return Key.of(self.segment_id, self.name, self.colour)


@dataclass(frozen=True)
class PastSegmentRow(SegmentRow):
    """A row of sql/reports/history.sql."""

    run_id: int
    as_of: date | None
    model_change: str | None


@dataclass(frozen=True)
class BinnedRow(TableRow):
    """The columns that `measures` and `map_axes` share."""

    position: int
    low: float
    high: float
    log_offset: float | None
    is_whole: bool
    edges: list[float]

    @property
    def axis(self) -> Axis:
        return Axis(self.low, self.high, self.log_offset, self.is_whole)


@dataclass(frozen=True)
class MeasureRow(BinnedRow):
    TABLE = "measures"
    measure: str
    meaning: str | None
    is_feature: bool
    twins: list[str] | None
    median: float


@dataclass(frozen=True)
class DistributionRow(TableRow):
    TABLE = "distributions"
    segment_id: int
    measure: str
    median: float
    rank: float
    customers: list[int]


@dataclass(frozen=True)
class UnclusteredRow(TableRow):
    TABLE = "unclustered"
    reason: str
    customers: int
    revenue: float | None


@dataclass(frozen=True)
class NoticeRow(TableRow):
    TABLE = "notices"
    kind: str
    message: str
    advice: str | None


@dataclass(frozen=True)
class ExampleCustomerRow(TableRow):
    TABLE = "example_customers"
    kind: str
    segment_id: int
    customer_id: str
    measures: list[float | None]


@dataclass(frozen=True)
class SampledCustomerRow(TableRow):
    TABLE = "sampled_customers"
    customer_id: str
    segment_id: int
    scaled: list[float]
    point: list[float]
