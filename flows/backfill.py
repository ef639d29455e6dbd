"""The history of runs, from one source of orders."""

import logging
from contextlib import ExitStack
from datetime import date, timedelta

import pandas as pd

from segmentry.errors import InputError
from segmentry.flows.destinations import Destination
from segmentry.flows.pipeline import add_run
from segmentry.flows.rereading import read_inheriting
from segmentry.flows.runners import Runner
from segmentry.flows.steps import publish
from segmentry.model.markets import SMALLEST_MARKET, split_markets
from segmentry.settings.job import Job
from segmentry.sources.customer_data import Customers
from segmentry.sources.dated_amounts import with_dated_amounts
from segmentry.sources.reading import Source, open_source
from segmentry.store.summary import Summary, with_inherited

MOST_RUNS = 600
SETTLED = timedelta(weeks=13)

_PERIODS = {"day": "D", "week": "W", "month": "ME", "quarter": "QE", "year": "YE"}
_log = logging.getLogger(__name__)


def backfill(job: Job, every: str, destination: Destination, runner: Runner) -> list[Summary]:
    """One run at the end of each period, oldest first, and one on the last day."""
    if every not in _PERIODS:
        raise InputError(f"--every takes one of: {', '.join(_PERIODS)}.")
    summaries: list[Summary] = []
    with ExitStack() as stack:
        reread = read_inheriting(
            job, destination.inheritance(), lambda job: runner.call(open_orders, job, stack)
        )
        source = reread.found
        days = _days(source, every, job.settings.as_of)
        names_are_in_use = _has_runs(destination) and not job.settings.force
        naming_day = None if names_are_in_use else _naming_day(days)
        for day in days:
            customers = runner.call(read_customers, source, day, job.settings.horizon)
            if not summaries and day != days[-1] and not _has_enough(customers):
                _log.warning("Skipping %s: too few customers so far.", day)
                continue
            force = job.settings.force and not summaries
            settings = reread.settings.model_copy(update={"as_of": day, "force": force})
            summary = add_run(
                customers,
                settings,
                destination,
                runner,
                is_backfill=True,
                name_afresh=day == naming_day,
            )
            summaries.append(with_inherited(summary, reread.inheritance))
            _log.warning("Run %s: as of %s.", summary["run_id"], day)
    runner.call(publish, destination)
    return summaries


def open_orders(job: Job, stack: ExitStack) -> Source:
    source = stack.enter_context(open_source(list(job.sources), job.settings))
    source.period()  # Options that do not fit the dates are refused only once those are read.
    return source


def read_customers(source: Source, day: date, horizon: int) -> Customers:
    customers = source.with_sales(source.customers(as_of=day), day)
    return with_dated_amounts(customers, source, day) if horizon else customers


def _days(source: Source, every: str, as_of: date | None) -> list[date]:
    first, last = source.period()
    if source.rows != "orders" or first is None or last is None:
        raise InputError("A backfill needs order lines with dates.")
    last = as_of or last
    days = sorted({*pd.date_range(first, last, freq=_PERIODS[every]).date, last})
    if len(days) > MOST_RUNS:
        raise InputError(
            f"{first} to {last} by {every} is {len(days):,} runs, and the limit is {MOST_RUNS}. "
            "Pass a longer --every."
        )
    return days


def _naming_day(days: list[date]) -> date | None:
    """When to name the segments again: a shop's first weeks show no loyalty and no lapsing."""
    return max((day for day in days if day <= days[-1] - SETTLED), default=None)


def _has_runs(destination: Destination) -> bool:
    with destination.earlier_runs() as connection:
        return connection is not None


def _has_enough(customers: Customers) -> bool:
    markets = split_markets(customers, fill_missing=False)
    return any(market.clustered.sum() >= SMALLEST_MARKET for market in markets)
