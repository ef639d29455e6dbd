"""The steps of a run that touch the outside world. The others are in segmentry.stages."""

from dataclasses import replace

from segmentry.flows.destinations import Destination
from segmentry.lineage.history import RecalledRun
from segmentry.model.markets import split_markets
from segmentry.settings.job import Job
from segmentry.settings.run import Settings
from segmentry.sources.customer_data import Customers
from segmentry.sources.reading import open_source
from segmentry.store.recall import recall
from segmentry.store.recording import Run


def read_customers(job: Job) -> Customers:
    with open_source(list(job.sources), job.settings) as source:
        return source.customers(with_orders=True, with_sales=True)


def recall_history(
    destination: Destination, customers: Customers, settings: Settings, *, is_backfill: bool = False
) -> RecalledRun:
    """Raises HeldError for an export that looks broken."""
    markets = split_markets(customers, fill_missing=settings.missing == "median")
    with destination.earlier_runs() as connection:
        history = recall(connection, customers, markets, settings, is_backfill=is_backfill)
    history = replace(history, invocation=destination.invocation())
    return RecalledRun(customers, settings, markets, history)


def record(destination: Destination, run: Run) -> None:
    destination.record(run)


def publish(destination: Destination) -> None:
    destination.publish()
