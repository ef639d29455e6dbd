"""The order of a run's steps, written once for plain runs and Prefect flows."""

from functools import partial

from segmentry.flows.destinations import Destination
from segmentry.flows.each_market import EachMarket
from segmentry.flows.old_options import with_true_causes
from segmentry.flows.rereading import read_inheriting
from segmentry.flows.runners import Runner
from segmentry.flows.shares import read_in_shares
from segmentry.flows.steps import publish, read_customers, recall_history, record
from segmentry.lineage.history import Plan, RecalledRun
from segmentry.settings.job import Job
from segmentry.sources.customer_data import Customers
from segmentry.stages.describing import describe_segments
from segmentry.stages.fitting import fit_model, number_segments, recall_market, scale_features
from segmentry.stages.forecasting import forecast_customers, with_orders
from segmentry.stages.sales import describe_sales
from segmentry.store.recording import Run
from segmentry.store.summary import Summary, with_inherited


def run_job(job: Job, destination: Destination, runner: Runner) -> Summary:
    """Read the source, segment its customers and publish them."""
    read = partial(_read, runner=runner)
    reread = read_inheriting(job, destination.inheritance(), read)
    today = runner.call(recall_history, destination, reread.found, reread.settings)
    summary = add_run(with_true_causes(today, job, read), destination, runner)
    runner.call(publish, destination)
    return with_inherited(summary, reread.inheritance)


def add_run(
    today: RecalledRun, destination: Destination, runner: Runner, plan: Plan | None = None
) -> Summary:
    """Segment the customers and record them, unless the same run is stored already."""
    customers, settings, history = today.customers, today.settings, today.history
    if history.is_repeat:
        return destination.summary(history.run_id, is_new=False)

    each = EachMarket(runner, settings)
    recalled = [recall_market(market, history, plan) for market in today.markets]
    scaled = each(scale_features, recalled)
    fitted = number_segments(each(fit_model, scaled), history.last_segment_id)
    described = describe_sales(each(describe_segments, fitted), customers)
    described = each.with_refused(described, recalled)
    if settings.horizon and (forecastable := with_orders(described, fitted, customers)):
        described = each(forecast_customers, forecastable)

    runner.call(record, destination, Run(customers, settings, history, described))
    return destination.summary(history.run_id, is_new=True)


def _read(job: Job, runner: Runner) -> Customers:
    return read_in_shares(job, runner) or runner.call(read_customers, job)
