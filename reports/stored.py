"""A stored run as the report reads it: its small tables, never those of one row a customer."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import TypeVar, cast

from segmentry import sql
from segmentry.errors import InputError
from segmentry.measures.builtin import measure_of
from segmentry.measures.measure import Unit
from segmentry.profiles.axes import Axis
from segmentry.profiles.wording import capital, number, percent, plain
from segmentry.reports.formats import CurrencyRow, MoneyFormat, percents
from segmentry.reports.palette import Key
from segmentry.reports.privacy import without_values
from segmentry.reports.rows import (
    DistributionRow,
    ExampleCustomerRow,
    MeasureRow,
    NoticeRow,
    PastSegmentRow,
    RunRow,
    SampledCustomerRow,
    SegmentRow,
)
from segmentry.reports.scales import Scale
from segmentry.reports.tables import Tables
from segmentry.store.database import rows_of

HISTORY = 60
"""The most runs that the chart of sizes over time goes back."""
View = TypeVar("View")


@dataclass(frozen=True)
class ShownMeasure(MeasureRow):
    """A measure with what it takes to show it."""

    label: str
    show: Callable[[float | None], str]
    """Writes one of its values."""
    by_segment: Mapping[int, DistributionRow]

    def scale(self, axis: Axis, *, is_titled: bool = True) -> Scale:
        """A scale whose ticks have the measure's unit."""
        scale = Scale.titled(axis, self.label, percent if self.show is percent else None)
        if isinstance(self.show, MoneyFormat):
            scale = replace(scale, ticks=[(at, self.show.marked(text)) for at, text in scale.ticks])
        return scale if is_titled else replace(scale, title="")

    @property
    def apart(self) -> float:
        """How far the segments' medians lie from everyone's, in ranks."""
        return sum(abs(row.rank - 0.5) for id_, row in self.by_segment.items() if id_)


class StoredRun:
    """One market of one run. Each table is read when it is first needed."""

    def __init__(self, tables: Tables, *, anonymous: bool = False) -> None:
        self.tables, self.rows = tables, tables.rows
        found = self.rows(RunRow)
        if not found or found[0].problem:
            where = "" if tables.market is None else f' for the market "{tables.market}"'
            why = found[0].problem if found else "See segmentry runs."
            raise InputError(f"Run {tables.run_id} has no report{where}. {why}")
        self.run = found[0]
        self.settings: Mapping[str, object] = json.loads(self.run.settings or "{}")
        self.anonymous = anonymous or bool(self.settings.get("anonymous"))
        self.money = MoneyFormat(*(row.currency for row in self.rows(CurrencyRow)))
        self._views: dict[object, object] = {}

    def once(self, build: Callable[["StoredRun"], View]) -> View:
        """What `build` makes of this run, kept for the other sections and figures that need it."""
        if build not in self._views:
            self._views[build] = build(self)
        return cast(View, self._views[build])

    @property
    def is_orders(self) -> bool:
        """Whether the source was orders, and not a table of customers."""
        return self.run.source_kind == "orders"

    @cached_property
    def segments(self) -> list[SegmentRow]:
        """By id, with segment 0 last."""
        return sorted(self.rows(SegmentRow), key=lambda row: row.segment_id == 0)

    @cached_property
    def clusters(self) -> list[SegmentRow]:
        """The segments but segment 0."""
        return [segment for segment in self.segments if segment.segment_id]

    @cached_property
    def keys(self) -> dict[int, Key]:
        return {segment.segment_id: segment.key for segment in self.segments}

    @cached_property
    def customer_percents(self) -> dict[int, str]:
        """Each segment's share of customers, as it is written everywhere on the page."""
        said = percents([row.customer_share for row in self.segments])
        return dict(zip(self.keys, said, strict=True))

    @cached_property
    def revenue_percents(self) -> dict[int, str]:
        """The same for revenue."""
        said = percents([row.revenue_share or 0 for row in self.segments])
        return dict(zip(self.keys, said, strict=True))

    @property
    def deficit(self) -> float | None:
        """Segment 0's revenue, if it is so far below zero that the other shares mislead."""
        last = self.segments[-1]
        return last.revenue if not last.segment_id and (last.revenue_share or 0) < -0.05 else None

    @cached_property
    def measures(self) -> list[ShownMeasure]:
        distributions = self.rows(DistributionRow)
        return [
            ShownMeasure(
                **vars(row),
                label=self._label(row),
                show=self._format(row),
                by_segment={d.segment_id: d for d in distributions if d.measure == row.measure},
            )
            for row in self.rows(MeasureRow)
        ]

    def _format(self, row: MeasureRow) -> Callable[[float | None], str]:
        unit = known.unit if (known := measure_of(row.meaning)) else Unit.UNKNOWN
        return self.money if unit is Unit.MONEY else percent if unit is Unit.SHARE else number

    def _label(self, row: MeasureRow) -> str:
        if self.is_orders and (known := measure_of(row.meaning)):
            return known.label
        is_shouted = re.fullmatch("[A-Z_]{6,}", row.measure)
        return capital(plain(row.measure)) if is_shouted else row.measure

    def telling(self, count: int) -> list[ShownMeasure]:
        """The measures that best tell the segments apart, in their own order.

        Features are picked first, and among them those that do not repeat one already picked.
        """
        best: list[ShownMeasure] = []
        left = sorted(self.measures, key=lambda row: (not row.is_feature, -row.apart))
        while left and len(best) < count:
            said = {twin for row in best for twin in row.twins or ()}
            fresh = (row for row in left if row.is_feature and row.measure not in said)
            best.append(next(fresh, left[0]))
            left.remove(best[-1])
        return sorted(best, key=lambda row: row.position)

    @cached_property
    def history(self) -> list[PastSegmentRow]:
        """The segments of this run and of those before it, the oldest first."""
        if not self.run.previous_run_id:
            return []
        return self.tables.query(PastSegmentRow, sql.load("reports/history"), runs=HISTORY)

    @cached_property
    def every_key(self) -> dict[int, Key]:
        """This run's keys, and then those of the segments that have ended."""
        return self.keys | {row.segment_id: row.key for row in self.history}

    @cached_property
    def previous(self) -> dict[int, PastSegmentRow]:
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
    def sample(self) -> list[SampledCustomerRow]:
        return self.rows(SampledCustomerRow)

    def notices(self, kind: str) -> list[NoticeRow]:
        return [row for row in self._notices if row.kind == kind]

    def examples(self, kind: str) -> list[ExampleCustomerRow]:
        return [row for row in self._examples if row.kind == kind]

    @cached_property
    def _notices(self) -> list[NoticeRow]:
        rows = self.rows(NoticeRow)
        if not self.anonymous:
            return rows
        met = rows_of(self.tables.connection, "statuses", self.tables.run_id)
        statuses = [row["status"] for row in met]
        names = {
            *json.loads(self.run.source_columns or "{}").values(),
            *(row.measure for row in self.rows(MeasureRow)),
            *(row.name for row in (*self.segments, *self.history)),
        }
        return [replace(row, message=without_values(row.message, statuses, names)) for row in rows]

    @cached_property
    def _examples(self) -> list[ExampleCustomerRow]:
        return self.rows(ExampleCustomerRow)
