"""A stored run as the report reads it: its small tables, never those of one row a customer."""

import json
import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from types import SimpleNamespace as Row
from typing import Any

from duckdb import DuckDBPyConnection

from segmentry import sql
from segmentry.errors import InputError
from segmentry.profiles.wording import amount, capital, number, plain
from segmentry.reports.palette import Key
from segmentry.store import database

HISTORY = 60
"""The most runs that the chart of sizes over time goes back."""
_LABELS = {
    "frequency": "Orders",
    "recency": "Days since last order",
    "tenure": "Days since first order",
}


def fetch(connection: DuckDBPyConnection, query: str, **parameters: object) -> list[Row]:
    """Rows whose columns are attributes, which templates and code can both read."""
    return [Row(**row) for row in database.fetch(connection, query, parameters)]


@dataclass(frozen=True)
class Tables:
    """The rows that one market has in one run."""

    connection: DuckDBPyConnection
    run_id: int
    market: str | None

    def rows(self, table: str) -> list[Row]:
        return self.query(sql.render("reports/rows", table=table))

    def query(self, text: str, **parameters: object) -> list[Row]:
        return fetch(self.connection, text, run_id=self.run_id, market=self.market, **parameters)


class StoredRun:
    def __init__(self, tables: Tables, *, anonymous: bool) -> None:
        self.tables, self.rows = tables, tables.rows
        found = self.rows("runs")
        if not found or found[0].problem:
            where = "" if tables.market is None else f' for the market "{tables.market}"'
            why = found[0].problem if found else "See segmentry runs."
            raise InputError(f"Run {tables.run_id} has no report{where}. {why}")
        self.run = found[0]
        self.settings: dict[str, Any] = json.loads(self.run.settings or "{}")
        self.anonymous = anonymous or bool(self.settings.get("anonymous"))

    @cached_property
    def segments(self) -> list[Row]:
        """By id with segment 0 last, each with its `key`."""
        rows = sorted(self.rows("segments"), key=lambda row: row.segment_id == 0)
        return [Row(**vars(row), key=Key.of(row)) for row in rows]

    @cached_property
    def clusters(self) -> list[Row]:
        """The segments but segment 0."""
        return [segment for segment in self.segments if segment.segment_id]

    @property
    def deficit(self) -> float | None:
        """Segment 0's revenue, if it is so far below zero that the other shares mislead."""
        return next(
            (
                r.revenue
                for r in self.segments
                if (r.revenue_share or 0) < -0.05 and not r.segment_id
            ),
            None,
        )

    @cached_property
    def keys(self) -> dict[int, Key]:
        return {segment.segment_id: segment.key for segment in self.segments}

    @cached_property
    def measures(self) -> list[Row]:
        """Each with a `label`, a way to `show` values, and its distributions `by_segment`."""
        distributions = self.rows("distributions")
        measures = self.rows("measures")
        for measure in measures:
            own = {row.segment_id: row for row in distributions if row.measure == measure.measure}
            measure.by_segment = own
            measure.apart = sum(abs(row.rank - 0.5) for id_, row in own.items() if id_)
            is_shouted = re.fullmatch("[A-Z_]{6,}", measure.measure)
            measure.label = capital(plain(measure.measure)) if is_shouted else measure.measure
            measure.show = amount if measure.meaning in ("spending", "order_value") else number
            if self.run.source_kind == "orders":
                measure.label = _LABELS.get(measure.meaning, capital(plain(measure.meaning)))
        return measures

    def telling(self, count: int) -> list[Row]:
        """The measures that best tell the segments apart, in their own order.

        Features are picked first, and among them those that do not repeat one already picked.
        """
        best: list[Row] = []
        left = sorted(self.measures, key=lambda row: (not row.is_feature, -row.apart))
        while left and len(best) < count:
            said = {twin for row in best for twin in row.twins or ()}
            fresh = (row for row in left if row.is_feature and row.measure not in said)
            best.append(next(fresh, left[0]))
            left.remove(best[-1])
        return sorted(best, key=lambda row: row.position)

    @cached_property
    def history(self) -> list[Row]:
        """The segments of this run and of those before it, the oldest first."""
        if not self.run.previous_run_id:
            return []
        return self.tables.query(sql.load("reports/history"), runs=HISTORY)

    @cached_property
    def every_key(self) -> dict[int, Key]:
        """This run's keys, and then those of the segments that have ended."""
        return self.keys | {row.segment_id: Key.of(row) for row in self.history}

    @cached_property
    def previous(self) -> dict[int, Row]:
        """The segments of the run before, by id."""
        before = self.run.previous_run_id
        return {row.segment_id: row for row in self.history if row.run_id == before}

    @cached_property
    def previous_day(self) -> date | None:
        return next((row.as_of for row in self.previous.values()), None)

    @property
    def is_rerun(self) -> bool:
        """Whether the run before was of the same day, so that no customer has done anything new."""
        return self.previous_day is not None and self.previous_day == self.run.as_of

    @cached_property
    def sample(self) -> list[Row]:
        return self.rows("sampled_customers")
