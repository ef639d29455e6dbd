"""What a run from Python gives back."""

import re
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from html import escape
from pathlib import Path
from threading import RLock
from typing import Any

import pandas as pd
from duckdb import CatalogException
from duckdb import DuckDBPyConnection as Connection

from segmentry.errors import InputError
from segmentry.flows.frame_ids import with_integer_ids
from segmentry.flows.order_lines import with_orders
from segmentry.model.model import Ids
from segmentry.reports.index import render_index
from segmentry.reports.page import render_report
from segmentry.reports.places import PagePlace
from segmentry.reports.plots import RunPlots
from segmentry.settings.job import Job
from segmentry.store.database import as_bytes, from_bytes
from segmentry.store.models import current_scorer
from segmentry.store.schema import run_tables
from segmentry.store.slipping import slipping_customers
from segmentry.store.summary import Summary


class Result:
    """A run's tables as DataFrames, and its report. In a notebook it shows the report."""

    def __init__(
        self,
        connection: Connection,
        summary: Summary,
        folder: Path | None = None,
        job: Job | None = None,
        has_integer_ids: bool = False,
    ) -> None:
        self._connection, self._folder, self._job = connection, folder, job
        self._has_integer_ids = has_integer_ids
        self._lock = RLock()  # A connection holds one result at a time, whichever thread asked.
        self.summary = summary
        """What `segmentry run --json` prints."""
        self.k: int | None = summary["k"]
        self.verdict: str | None = summary["verdict"]
        self.reason: str | None = summary["reason"]

    @cached_property
    def customers(self) -> pd.DataFrame:
        """One row a customer. A backdated run has the columns of customer_segments only."""
        if self.summary["is_current"]:
            return self.query("from current_customers")
        return self.table("customer_segments")

    @cached_property
    def segments(self) -> pd.DataFrame:
        return self.table("segments")

    @cached_property
    def slipping(self) -> pd.DataFrame:
        """The valuable customers who are slipping, with the most revenue at risk first."""
        with self._lock:
            return self.query(
                slipping_customers(self._connection, self.summary["run_id"]).sql_query()
            )

    @cached_property
    def k_selection(self) -> pd.DataFrame:
        return self.table("k_selection")

    @cached_property
    def excluded(self) -> pd.DataFrame:
        return self.table("excluded")

    @property
    def plot(self) -> RunPlots:
        """The run's charts in matplotlib, such as `plot.sizes()` and `plot.elbow(ax=ax)`."""
        return RunPlots(self._locked, self.summary["run_id"])

    @contextmanager
    def _locked(self) -> Iterator[Connection]:
        with self._lock:
            yield self._connection

    def table(self, name: str) -> pd.DataFrame:
        """This run's rows of any table in segments.duckdb."""
        if name not in run_tables():
            raise InputError(f'There is no table "{name}". There are: {", ".join(run_tables())}.')
        return self.query(f"from {name} where run_id = {self.summary['run_id']}")

    def query(self, sql: str) -> pd.DataFrame:
        """Any query of the stored tables, and of `orders`, which is read when first named."""
        with self._lock:
            try:
                frame: pd.DataFrame = self._connection.execute(sql).df()
            except CatalogException as error:
                if not re.search(r"Table with name \W?orders\W? does not exist", str(error), re.I):
                    raise
                self._read_orders()
                frame = self._connection.execute(sql).df()
        return with_integer_ids(frame) if self._has_integer_ids else frame

    def _read_orders(self) -> None:
        if self._job is None or not self._job.is_rereadable:
            raise InputError(
                "This result cannot read its source again, as it was pickled or came from "
                "standard input. Use segmentry.query(sql, orders=SOURCE)."
            )
        until_dropped = ExitStack()
        weakref.finalize(self, until_dropped.close)
        until_dropped.enter_context(with_orders(self._connection, self._job))

    def predict(self, customers: Any) -> Ids:
        """The segment ids of other customers, as `load(out).predict` gives them."""
        with self._lock:
            scorer = current_scorer(self._connection)
        return scorer.predict(customers)

    def to_html(self, market: str | None = None) -> str:
        """The report. With `per`, that of one market, or else the list of markets."""
        run_id, markets = self.summary["run_id"], self.summary["markets"]
        if market not in (None, *(m["market"] for m in markets if not m["problem"])):
            raise InputError(f'This run has no report for a market "{market}".')
        place = PagePlace(self._folder)
        with self._lock:
            if market is None and markets:
                return render_index(self._connection, {}, run_id=run_id)
            return render_report(self._connection, run_id, market=market, place=place)

    def __reduce__(self) -> tuple[object, tuple[bytes, Summary, Path | None, bool]]:
        """A pickle holds the whole database, so it does not depend on the output folder."""
        with self._lock:
            database = as_bytes(self._connection)
        return _unpickled, (database, self.summary, self._folder, self._has_integer_ids)

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart.
        return (
            f'<iframe title="Segmentry report" sandbox="allow-scripts" '
            f'srcdoc="{escape(self.to_html())}" '
            'style="width: 100%; height: 80vh; border: 0"></iframe>'
        )

    def __repr__(self) -> str:
        table = self.segments[
            ["segment_id", "name", "customers", "customer_share", "revenue_share"]
        ]
        return f"{self.summary['customers']:,} customers\n{table.round(3).to_string(index=False)}"


def _unpickled(database: bytes, summary: Summary, folder: Path | None, integer_ids: bool) -> Result:
    return Result(from_bytes(database), summary, folder, has_integer_ids=integer_ids)
