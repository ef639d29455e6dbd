"""The pages that lead to reports: the list of runs, and the markets of one run."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from duckdb import DuckDBPyConnection

from segmentry import sql
from segmentry.reports.formats import MoneyFormat
from segmentry.reports.palette import Key
from segmentry.reports.reference import ledger
from segmentry.reports.rendering import render
from segmentry.reports.tables import TableRow, Tables, typed_rows


@dataclass(frozen=True)
class IndexRow(TableRow):
    """A row of sql/reports/run_list.sql: a run, or a market of one."""

    run_id: int
    listed_market: str | None
    markets: int
    as_of: date | None
    source: str
    is_current: bool
    customers: int
    revenue: float | None
    currency: str | None
    alerts: int
    is_refit: bool
    k: int | None
    verdict: str | None
    problem: str | None
    segments: list[tuple[int, str, int | None, int]] | None
    """Each one's id, name, colour and customers."""

    @property
    def money(self) -> MoneyFormat:
        return MoneyFormat(self.currency)

    @property
    def is_single(self) -> bool:
        """Whether the row stands for one report, and not for several markets."""
        return self.listed_market is not None or not self.markets

    @property
    def parts(self) -> list[tuple[Key, int]]:
        segments = self.segments if self.is_single and not self.problem else None
        return [(Key.of(id_, name, colour), size) for id_, name, colour, size in segments or []]


def render_index(
    connection: DuckDBPyConnection,
    links: Mapping[tuple[int, str | None], str],
    *,
    run_id: int | None = None,
) -> str:
    """All runs, or the markets of `run_id`. `links` has an address for each (run, market)."""
    return render(
        "index.html",
        entries=typed_rows(IndexRow, connection, sql.load("reports/run_list"), run_id=run_id),
        links=links,
        run_id=run_id,
        money=MoneyFormat(),
        stray=None if run_id is None else ledger(Tables(connection, run_id, None)),
    )
