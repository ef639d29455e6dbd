"""The history of runs, from one source of orders.

Its segments are those that a run finds on the last day. Their models are worked out backwards from
there, and then the runs are recorded forwards, so that each follows the one before.
"""

import logging
from contextlib import ExitStack
from dataclasses import replace
from datetime import date

import pandas as pd

from segmentry.errors import InputError
from segmentry.flows.destinations import Destination
from segmentry.flows.each_market import EachMarket
from segmentry.flows.pipeline import add_run
from segmentry.flows.rereading import read_inheriting
from segmentry.flows.runners import Runner
from segmentry.flows.steps import publish, recall_history
from segmentry.lineage.history import Plan, PlannedModel, RecalledRun
from segmentry.model.markets import SMALLEST_MARKET, Market, split_markets
from segmentry.model.scaling import Floats
from segmentry.settings.job import Job
from segmentry.settings.run import Settings
from segmentry.sources.customer_data import Customers
from segmentry.sources.reading import Source, open_source
from segmentry.stages.describing import describe_segments
from segmentry.stages.fitting import fit_model, number_segments, recall_market, scale_features
from segmentry.stages.planning import PlannedMarket, follow_back, plan_of
from segmentry.store.summary import Summary, with_inherited

MOST_RUNS = 600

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
        source, settings = reread.found, reread.settings
        days = _days(source, every, settings.as_of)
        last = runner.call(read_customers, source, days[-1])
        plan = _last_plan(runner.call(recall_history, destination, last, settings), runner)
        plans = _plans(plan, last, source, days, settings, runner)
        for day in days[: len(days) - len(plans)]:
            _log.warning("Skipping %s: too few customers so far.", day)
        for day in sorted(plans):
            customers = runner.call(read_customers, source, day)
            own = settings.model_copy(
                update={"as_of": day, "force": settings.force and not summaries}
            )
            today = runner.call(recall_history, destination, customers, own, is_backfill=True)
            summary = add_run(_reserving_ids(today, plan), destination, runner, plans[day])
            summaries.append(with_inherited(summary, reread.inheritance))
            _log.warning("Run %s: as of %s.", summary["run_id"], day)
    runner.call(publish, destination)
    return summaries


def open_orders(job: Job, stack: ExitStack) -> Source:
    source = stack.enter_context(open_source(list(job.sources), job.settings))
    source.period()  # Options that do not fit the dates are refused only once those are read.
    return source


def read_customers(source: Source, day: date, is_for_run: bool = True) -> Customers:
    return source.customers(day, with_orders=is_for_run, with_sales=is_for_run)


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


def _last_plan(today: RecalledRun, runner: Runner) -> Plan:
    """The models and segments that `run` would store."""
    history = today.history
    if history.is_repeat:
        return {name: PlannedModel(own.model, own.segments) for name, own in history.models.items()}
    each = EachMarket(runner, today.settings)
    scaled = each(scale_features, [recall_market(market, history) for market in today.markets])
    fitted = number_segments(each(fit_model, scaled), history.last_segment_id)
    described = {own.market.name: own for own in each(describe_segments, fitted)}
    return {own.market.name: plan_of(own, described[own.market.name]) for own in fitted}


def _plans(
    plan: Plan,
    last: Customers,
    source: Source,
    days: list[date],
    settings: Settings,
    runner: Runner,
) -> dict[date, Plan]:
    """From the last day's plan, those of the days since the shop first had enough customers."""
    fill_missing = settings.missing == "median"
    plans, later = {days[-1]: plan}, split_markets(last, fill_missing=fill_missing)
    first_with_enough = days[-1]
    for day in reversed(days[:-1]):
        markets = split_markets(
            runner.call(read_customers, source, day, is_for_run=False), fill_missing=fill_missing
        )
        stages = [
            PlannedMarket(own, plan[own.name], _values_of(own.name, later, plan))
            for own in markets
            if own.name in plan and own.clustered.sum() >= SMALLEST_MARKET
        ]
        if stages:
            followed = EachMarket(runner, settings)(follow_back, stages)
            plan = plan | {own.market.name: own.planned for own in followed}
            first_with_enough = day
        plans[day], later = plan, markets
    return {day: own for day, own in plans.items() if day >= first_with_enough}


def _reserving_ids(today: RecalledRun, plan: Plan) -> RecalledRun:
    """A market that the last day lacks must not take the ids of one that has yet to come."""
    ids = [today.history.last_segment_id, *(max(own.model.segment_ids) for own in plan.values())]
    return replace(today, history=replace(today.history, last_segment_id=int(max(ids))))


def _values_of(name: str | None, markets: list[Market], plan: Plan) -> list[Floats]:
    features = plan[name].model.scaling.features
    return [market.matrix(features) for market in markets if market.name == name]
