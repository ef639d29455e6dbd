"""What lets a reader check a run: the reconciliation, the settings and the SQL."""

import json
from dataclasses import dataclass, replace

from segmentry.profiles.wording import counted
from segmentry.reports.privacy import file_name, masked
from segmentry.reports.rows import UnclusteredRow
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import TableRow, Tables
from segmentry.sql import literal

_FREE_TEXT = ("where", "query", "count_statuses", "measures")
"""Options that can name customers."""
_MACHINERY = ("dask", "password_block", "memory_limit")
"""Options that tell of the user's systems, and not of the result."""


@dataclass(frozen=True)
class TotalRow(TableRow):
    TABLE = "totals"
    rows: int
    amount: float | None


@dataclass(frozen=True)
class ExcludedRow(TotalRow):
    TABLE = "excluded"
    reason: str


@dataclass(frozen=True)
class ExcludedExampleRow(TableRow):
    TABLE = "excluded_examples"
    reason: str
    file: str
    line: int | None
    detail: str | None


@dataclass(frozen=True)
class StatusRow(TableRow):
    TABLE = "statuses"
    status: str | None
    treatment: str
    rows: int


@dataclass(frozen=True)
class ScalingRow(TableRow):
    TABLE = "scaling"
    feature: str
    log_offset: float | None
    low: float | None
    high: float | None
    factor: float


@dataclass(frozen=True)
class FeatureRangeRow(TableRow):
    TABLE = "segment_profiles"
    feature: str
    minimum: float | None
    maximum: float | None


@dataclass(frozen=True)
class ShownLedger:
    """Rows and money, from the source down to what is behind the customers."""

    total: TotalRow
    excluded: list[ExcludedRow]
    examples: list[ExcludedExampleRow]
    statuses: list[StatusRow]

    @property
    def counted_rows(self) -> int:
        return int(self.total.rows - sum(row.rows for row in self.excluded))

    @property
    def counted_amount(self) -> float | None:
        if self.total.amount is None:
            return None
        return float(self.total.amount - sum(row.amount or 0 for row in self.excluded))


@dataclass(frozen=True)
class ReferenceSection:
    ledger: ShownLedger | None
    unclustered: list[UnclusteredRow]
    scaling: list[ScalingRow]
    columns: dict[str, str]
    """The source's column for each role."""
    options: dict[str, str]
    queries: dict[int, str]


def reference_section(stored: StoredRun) -> ReferenceSection:
    return ReferenceSection(
        ledger(stored.tables, anonymous=stored.anonymous),
        stored.rows(UnclusteredRow),
        scaling(stored),
        json.loads(stored.run.source_columns or "{}"),
        options(stored),
        {id_: segment_query(stored, id_) for id_ in stored.keys},
    )


def ledger(tables: Tables, *, anonymous: bool = False) -> ShownLedger | None:
    totals = tables.rows(TotalRow)
    if not totals or not totals[0].rows:
        return None
    excluded = sorted(tables.rows(ExcludedRow), key=lambda row: -row.rows)
    statuses = _by_treatment(tables.rows(StatusRow)) if anonymous else tables.rows(StatusRow)
    return ShownLedger(totals[0], excluded, tables.rows(ExcludedExampleRow), statuses)


def _by_treatment(statuses: list[StatusRow]) -> list[StatusRow]:
    """A status column can hold anyone's remarks, so an anonymous report only counts its values."""
    groups: dict[str, list[StatusRow]] = {}
    for row in statuses:
        groups.setdefault(row.treatment, []).append(row)
    return [
        StatusRow(f"{counted(len(rows), 'value')}, not shown", treatment, sum(r.rows for r in rows))
        for treatment, rows in groups.items()
    ]


def options(stored: StoredRun) -> dict[str, str]:
    """The options that have a value, as the command line spells them."""
    shown = {}
    for name, value in stored.settings.items():
        if value is None or value is False or value in ([], {}) or name in _MACHINERY:
            continue
        if stored.anonymous and name in _FREE_TEXT:
            value = "(not shown in an anonymous report)"
        elif isinstance(value, dict):
            value = ",".join(
                f"{key}={item:g}" if isinstance(item, float) else f"{key}={item}"
                for key, item in value.items()
            )
        elif isinstance(value, list):
            value = ",".join(map(file_name if name == "join" else str, value))
        shown["--" + name.replace("_", "-")] = "yes" if value is True else masked(value)
    return shown


def scaling(stored: StoredRun) -> list[ScalingRow]:
    """Each feature's scaling, without the clipping limits that no customer is beyond."""
    ranges = stored.rows(FeatureRangeRow)
    rows = []
    for row in stored.rows(ScalingRow):
        own = [(r.minimum, r.maximum) for r in ranges if r.feature == row.feature]
        ends = [end for pair in own for end in pair if end is not None]
        clips_low = row.low is not None and any(end < row.low for end in ends)
        clips_high = row.high is not None and any(end > row.high for end in ends)
        rows.append(
            replace(row, low=row.low if clips_low else None, high=row.high if clips_high else None)
        )
    return rows


def segment_query(stored: StoredRun, segment_id: int) -> str:
    """It names the run, so that it still gives this page's customers after later runs."""
    tables = stored.tables
    market = "" if tables.market is None else f" and market = {literal(tables.market)}"
    return (
        "select customer_id from customer_segments "
        f"where run_id = {tables.run_id}{market} and segment_id = {segment_id};"
    )
