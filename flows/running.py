"""segment(), run(), backfill() and demo(): runs from Python."""

import json
import logging
from dataclasses import replace
from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from segmentry.errors import InputError
from segmentry.flows.backfill import backfill as backfill_job
from segmentry.flows.demo_job import demo_job
from segmentry.flows.destinations import InMemory, in_folder
from segmentry.flows.frame_ids import has_numeric_ids
from segmentry.flows.narration import inherited
from segmentry.flows.pipeline import run_job
from segmentry.flows.result import Result
from segmentry.flows.runners import Runner
from segmentry.settings.job import Job, resolve_job
from segmentry.store.database import open_lastingly, rows_of
from segmentry.store.summary import Summary

_log = logging.getLogger(__name__)


def segment(
    source: object = None,
    *,
    out: Path | str | None = None,
    config: Path | str | None = None,
    **options: object,
) -> Result:
    """Segment the customers of a file, a list of files, a Postgres URL or a table in memory.

    The keywords are the options of `segmentry run`, such as k=4 or window_days=365. Nothing is
    written unless `out`, or the config file, names an output folder.
    """
    return _segment(resolve_job(source, out, config, options))


def run(
    source: object = None,
    *,
    out: Path | str | None = None,
    config: Path | str | None = None,
    **options: object,
) -> Result:
    """`segment`, but like `segmentry run` it always writes a folder: by default, `segments`."""
    job = resolve_job(source, out, config, options)
    return _segment(replace(job, out=job.folder))


def backfill(
    source: object = None,
    *,
    every: str = "month",
    since: date | str | None = None,
    out: Path | str | None = None,
    config: Path | str | None = None,
    **options: object,
) -> Result:
    """Build the history of runs, and give the last. Its `summary["run_ids"]` lists them all.

    With `since`, no run is as of an earlier day. Each still counts all orders up to its own.
    """
    job = _without_prefect(resolve_job(source, out, config, options))
    with in_folder(job) as destination:
        summaries = backfill_job(job, every, since, destination, Runner())
        run_ids = [summary["run_id"] for summary in summaries]
        return _published(job, summaries[-1] | {"run_ids": run_ids})


def demo(*, customers: int = 5000, out: Path | str | None = None, **options: object) -> Result:
    """Invent a shop's orders in the folder `out`, by default `demo`, and segment them."""
    return _segment(demo_job(customers, out, options))


def _segment(job: Job) -> Result:
    job = _without_prefect(job)
    if job.out is None:
        memory = InMemory()
        return _result(job, memory.connection, run_job(job, memory, Runner()))
    with in_folder(job) as destination:
        return _published(job, run_job(job, destination, Runner()))


def _published(job: Job, summary: Summary) -> Result:
    for line in inherited(summary):
        _log.warning("%s", line)
    return _result(job, open_lastingly(job.folder), summary, job.folder)


def _result(
    job: Job, connection: Connection, summary: Summary, folder: Path | None = None
) -> Result:
    columns = json.loads(rows_of(connection, "runs", summary["run_id"])[0]["source_columns"])
    integer_ids = has_numeric_ids(job.sources, columns.get("customer"))
    return Result(connection, summary, folder, job.anchored() if job.is_named else job, integer_ids)


def _without_prefect(job: Job) -> Job:
    if job.settings.dask or job.settings.password_block:
        raise InputError("dask and password_block need the flows in segmentry.flows.")
    return job
