"""Assigning a source's customers with the stored model."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.errors import InputError
from segmentry.flows.delivery import deliver
from segmentry.flows.frame_ids import has_numeric_ids, with_integer_ids
from segmentry.flows.rereading import for_rereading, has_one_row_a_customer, read_inheriting
from segmentry.flows.runners import Runner
from segmentry.forecast.forecaster import Forecaster
from segmentry.model.markets import Market, split_markets
from segmentry.model.members import member_rows, unplaced_rows
from segmentry.profiles.names.naming import UNCLUSTERED
from segmentry.settings.inheritance import Inheritance
from segmentry.settings.job import Job, resolve_job
from segmentry.settings.run import Settings
from segmentry.sources.customer_data import Customers
from segmentry.sources.reading import open_source
from segmentry.stages.forecasting import forecast_with
from segmentry.store.database import connect, fetch, open_store
from segmentry.store.forecasts import current_forecasters
from segmentry.store.handing_down import inheritance_of
from segmentry.store.models import Scorer, current_scorer
from segmentry.store.protection import protect_files
from segmentry.store.scoring_sql import output_names

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger(__name__)


def score(
    source: object = None,
    *,
    to: Path | str | None = None,
    out: Path | str | None = None,
    config: Path | str | None = None,
    **options: object,
) -> "pd.DataFrame":
    """One row a customer of a source, with the segment and forecast that the run in `out` gives.

    The keywords are the options of `segmentry score`. Nothing is written unless `to` is given.
    """
    job = resolve_job(source, out, config, options)
    protect_files(to, job.folder, job.inputs)
    scores, id_column = _score(job, Runner())
    if to is not None:
        write_scores(scores, str(to))
    frame: pd.DataFrame = scores.to_pandas()
    return with_integer_ids(frame) if has_numeric_ids(job.sources, id_column) else frame


def score_job(job: Job, target: str | None, runner: Runner) -> int:
    """Write each customer's segment to a target, or as CSV to standard output."""
    protect_files(target, job.folder, job.inputs)
    scores, _ = _score(job, runner)
    runner.call(write_scores, scores, target)
    return len(scores)


def _score(job: Job, runner: Runner) -> tuple[pa.Table, str | None]:
    """The scores, and the source's column of customer ids."""
    with open_store(job.folder) as connection:
        scorer = current_scorer(connection)
        forecasters = current_forecasters(connection)
        customers = _read(job, scorer, inheritance_of(connection), runner)
        if short := _short_histories(connection, customers, scorer):
            _log.warning(
                "%s of these customers had many more purchases in the stored run. A score is only "
                "right for a customer's whole history, so name the earlier orders too.",
                f"{short:,}",
            )
    scores = runner.call(assign_segments, customers, scorer, forecasters)
    return scores, customers.columns.get("customer")


def _short_histories(connection: Connection, customers: Customers, scorer: Scorer) -> int:
    """How many customers come with only their latest orders. Without a window, none loses any."""
    is_later = customers.as_of and scorer.as_of and customers.as_of >= scorer.as_of
    from_orders = customers.rows == scorer.source_kind == "orders"
    if not is_later or not from_orders or scorer.settings.window_days:
        return 0
    today = [customers.roster["customer_id"], customers.values[customers.meanings["frequency"]]]
    connection.register("today", pa.table(today, ["customer_id", "frequency"]))
    return int(fetch(connection, sql.load("store/short_histories"))[0]["customers"])


def _read(job: Job, scorer: Scorer, stored: Inheritance, runner: Runner) -> Customers:
    """The source's customers, measured as the stored run measured its own."""
    # The model's features and measures, whatever a config file says.
    given = job.settings.given() | {"features": scorer.features}
    measures = job.settings.measures | scorer.settings.measures
    of_orders = replace(job, settings=Settings.parse(given | {"measures": measures}))
    job = replace(job, settings=Settings.parse(given | {"measures": None}))

    def read(job: Job) -> Customers:
        return runner.call(read_customers, job, scorer)

    try:
        return read_inheriting(of_orders, for_rereading(stored), read).found
    except InputError:
        if not (
            scorer.source_kind == "orders" and job.is_rereadable and has_one_row_a_customer(job)
        ):
            raise
    # A table of ready features has had its orders filtered and counted already.
    return read_inheriting(job, stored.only({"per", "keep"}), read).found


def read_customers(job: Job, scorer: Scorer) -> Customers:
    with open_source(list(job.sources), job.settings, is_for_scoring=True) as source:
        # A few customers' orders end before the shop's do, and must not make them look recent.
        last = source.period()[1]
        is_behind = last and scorer.as_of and last < scorer.as_of
        as_of = job.settings.as_of or (scorer.as_of if is_behind else None)
        return source.customers(as_of, with_orders=bool(scorer.settings.horizon))


def assign_segments(
    customers: Customers, scorer: Scorer, forecasters: dict[str | None, Forecaster]
) -> pa.Table:
    markets = split_markets(customers, fill_missing=scorer.settings.missing == "median")
    parts = []
    for market in markets:
        scores = _scores(market, customers, scorer)
        for column in forecast_with(forecasters, market, customers.as_of):
            if column.name not in map(str.lower, scores.column_names):
                scores = scores.append_column(column.name, column.values)
        parts.append(scores)
    return pa.concat_tables(parts)


def write_scores(scores: pa.Table, target: str | None) -> None:
    with connect() as connection:
        deliver(connection.from_arrow(scores), target, table="segmentry_scores")


def _scores(market: Market, customers: Customers, scorer: Scorer) -> pa.Table:
    model = scorer.models.get(market.name)
    market = replace(
        market,
        values=market.values.rename_columns(
            dict(zip(market.features, scorer.features, strict=True))
        ),
    )
    if model:
        rows = member_rows(market, model, model.place(market.matrix(scorer.features)))
    else:
        rows = unplaced_rows(market)
    ids, codes = np.unique(rows["segment_id"], return_inverse=True)
    names = pa.array(
        [scorer.names.get(i, UNCLUSTERED if i == 0 else None) for i in ids.tolist()], pa.string()
    )
    scores = {"customer_id": rows["customer_id"]}
    if market.name is not None:
        scores["market"] = market.roster["market"]
    scores |= {"segment_id": rows["segment_id"], "segment_name": names.take(codes)}
    own = [name for name in scorer.settings.measures if name in market.values.column_names]
    shown = list(dict.fromkeys([*scorer.features, *own, *customers.kept]))
    scores |= dict(zip(output_names(shown), market.values.select(shown).columns, strict=True))
    for name in ("distance", "confidence", "is_outlier", "reason"):
        scores.setdefault(name, rows[name])
    return pa.table(scores)
