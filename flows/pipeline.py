"""The order of a run's steps, written once for plain runs and Prefect flows."""

from collections.abc import Callable
from itertools import count
from typing import Any

from segmentry.errors import InputError
from segmentry.flows.destinations import Destination
from segmentry.flows.runners import Runner
from segmentry.flows.steps import publish, read_customers, recall_history, record, with_reminder
from segmentry.model.markets import split_markets
from segmentry.settings.job import Job
from segmentry.settings.run import Settings
from segmentry.sources.customer_data import Customers
from segmentry.sources.shares import combine
from segmentry.stages.describing import describe_segments, without_segments
from segmentry.stages.fitting import Case, fit_model, number_segments, scale_features
from segmentry.store.recording import Run
from segmentry.store.summary import Summary


def run_job(job: Job, destination: Destination, runner: Runner) -> Summary:
    """Read the source, segment its customers and publish them."""
    try:
        customers = _read(job, runner)
    except InputError as error:
        raise with_reminder(error, destination, job.settings) from None
    summary = add_run(customers, job.settings, destination, runner)
    runner.call(publish, destination)
    return summary


def add_run(
    customers: Customers,
    settings: Settings,
    destination: Destination,
    runner: Runner,
    *,
    is_backfill: bool = False,
    name_afresh: bool = False,
) -> Summary:
    """Segment the customers and record them, unless the same run is stored already."""
    markets = split_markets(customers, fill_missing=settings.missing == "median")
    history = runner.call(recall_history, destination, customers, markets, settings, is_backfill)
    if history.is_repeat:
        return destination.summary(history.run_id, is_new=False)

    if name_afresh:
        history = history.without_names()
    cases = [
        Case(
            market,
            history.models.get(market.name),
            history.previous.get(market.name),
            history.is_backdated,
        )
        for market in markets
    ]
    each = _EachMarket(cases, settings, runner)
    fitted = each(fit_model, each(scale_features))
    unused_ids = count(history.last_segment_id + 1)
    numbered = {name: number_segments(model, unused_ids) for name, model in fitted.items()}
    outcomes = each(describe_segments, numbered)

    results = [
        (
            case.market,
            outcomes.get(case.market.name)
            or without_segments(case, each.problems[case.market.name]),
        )
        for case in cases
    ]
    runner.call(record, destination, Run(customers, settings, history, results))
    return destination.summary(history.run_id, is_new=True)


def _read(job: Job, runner: Runner) -> Customers:
    shares = runner.workers()
    if shares <= 1 or not job.is_named:
        return runner.call(read_customers, job, None)
    calls = [(job.anchored(), (i, shares)) for i in range(shares)]
    return combine([result() for result in runner.start(read_customers, calls)])


class _EachMarket:
    """Runs a step for every market still going. One that fails drops out, and the rest go on."""

    def __init__(self, cases: list[Case], settings: Settings, runner: Runner) -> None:
        self._cases, self._settings, self._runner = cases, settings, runner
        self.problems: dict[str | None, str] = {}

    def __call__(
        self, step: Callable[..., Any], *earlier: dict[str | None, Any]
    ) -> dict[str | None, Any]:
        going = [case for case in self._cases if case.market.name not in self.problems]
        calls = [(case, *(e[case.market.name] for e in earlier), self._settings) for case in going]
        results = {}
        for case, result in zip(going, self._runner.start(step, calls), strict=True):
            name = case.market.name
            try:
                results[name] = result()
            except Exception as error:
                if name is None or (len(going) == 1 and not isinstance(error, InputError)):
                    raise
                self.problems[name] = str(error) or type(error).__name__
        if not results:
            name, problem = next(reversed(self.problems.items()))
            raise InputError(f"No market can be segmented. {name}: {problem}")
        return results
