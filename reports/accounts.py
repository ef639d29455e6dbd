"""What lets a reader check a run: the reconciliation, the settings and the SQL."""

import json
from dataclasses import dataclass
from types import SimpleNamespace as Row

from segmentry.reports.privacy import masked
from segmentry.reports.stored import StoredRun, Tables
from segmentry.sql import literal

_FREE_TEXT = ("where", "query")
"""Options that can name customers."""
_MACHINERY = ("dask", "password_block", "memory_limit")
"""Options that tell of the user's systems, and not of the result."""


@dataclass(frozen=True)
class Ledger:
    """Rows and money, from the source down to what is behind the customers."""

    total: Row
    excluded: list[Row]
    examples: list[Row]
    statuses: list[Row]

    @property
    def counted_rows(self) -> int:
        return int(self.total.rows - sum(row.rows for row in self.excluded))

    @property
    def counted_amount(self) -> float | None:
        if self.total.amount is None:
            return None
        return float(self.total.amount - sum(row.amount or 0 for row in self.excluded))


def ledger(tables: Tables) -> Ledger | None:
    totals = tables.rows("totals")
    if not totals or not totals[0].rows:
        return None
    excluded = sorted(tables.rows("excluded"), key=lambda row: -row.rows)
    return Ledger(totals[0], excluded, tables.rows("excluded_examples"), tables.rows("statuses"))


def options(stored: StoredRun) -> dict[str, str]:
    """The options that have a value, as the command line spells them."""
    shown = {}
    for name, value in stored.settings.items():
        if value is None or value is False or value in ([], {}) or name in _MACHINERY:
            continue
        if stored.anonymous and name in _FREE_TEXT:
            value = "(not shown in an anonymous report)"
        elif isinstance(value, dict):
            value = ",".join(f"{key}={item:g}" for key, item in value.items())
        elif isinstance(value, list):
            value = ",".join(value)
        shown["--" + name.replace("_", "-")] = "yes" if value is True else masked(value)
    return shown


def scaling(stored: StoredRun) -> list[Row]:
    """Each feature's scaling, without the clipping limits that no customer is beyond."""
    profiles = [row for row in stored.rows("segment_profiles") if row.median is not None]
    rows = stored.rows("scaling")
    for row in rows:
        own = [profile for profile in profiles if profile.feature == row.feature]
        if row.low is not None and all(profile.minimum >= row.low for profile in own):
            row.low = None
        if row.high is not None and all(profile.maximum <= row.high for profile in own):
            row.high = None
    return rows


def source_columns(stored: StoredRun) -> dict[str, str]:
    return dict(json.loads(stored.run.source_columns or "{}"))


def segment_query(stored: StoredRun, segment_id: int) -> str:
    """It names the run, so that it still gives this page's customers after later runs."""
    tables = stored.tables
    market = "" if tables.market is None else f" and market = {literal(tables.market)}"
    return (
        "select customer_id from customer_segments "
        f"where run_id = {tables.run_id}{market} and segment_id = {segment_id};"
    )
