"""The Prefect flows. Their keywords are the options of `segmentry run`."""

from collections.abc import Callable
from datetime import date
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Any, ParamSpec

from prefect import Flow
from prefect.states import Cancelled, Failed

from segmentry.errors import SegmentryError
from segmentry.flows.backfill import backfill
from segmentry.flows.destinations import in_folder
from segmentry.flows.orchestration.announcements import announce, announcing_a_hold
from segmentry.flows.orchestration.overlap import OverlapError, one_at_a_time
from segmentry.flows.orchestration.passwords import shown, with_block_password
from segmentry.flows.orchestration.tasks import TaskRunner, task_runner
from segmentry.flows.pipeline import run_job
from segmentry.flows.scoring import score_job
from segmentry.settings.job import resolve_job
from segmentry.settings.run import Settings
from segmentry.store.summary import Summary

_Parameters = ParamSpec("_Parameters")


class _DiscreetFlow(Flow[..., Any]):
    """Prefect stores parameters in clear text. This keeps passwords and tables out of them."""

    def __init__(self, fn: Any, **options: Any) -> None:
        options |= {"validate_parameters": False}  # Settings checks them, with clearer messages.
        super().__init__(fn, **options)
        # Prefect takes **options for one required parameter.
        self.parameters.required = [name for name in self.parameters.required if name != "options"]

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in parameters.items() if value is not None}
        return super().serialize_parameters(shown(given))


def _as_flow(function: Callable[_Parameters, object]) -> _DiscreetFlow:
    """A flow that fails without a traceback, and has each option as a parameter of its own.

    Prefect logs a traceback for an error that is raised, but not for a failed state. The flow's
    caller gets the error either way. A deployment may only set parameters that have a name.
    """

    @wraps(function)
    def run(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> object:
        try:
            return function(*args, **kwargs)
        except OverlapError as error:
            return Cancelled(message=str(error))
        except SegmentryError as error:
            return Failed(message=str(error), data=error)

    *named, others = signature(function).parameters.values()
    options = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Any)
        for name in Settings.model_fields
    ]
    vars(run)["__signature__"] = Signature([*named, *options, others])
    return _DiscreetFlow(run)


@_as_flow
def segment_customers(
    source: Any = None,
    out: str | Path | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> Summary:
    """Segment a source's customers, and publish the tables and the report."""
    job = with_block_password(resolve_job(source, out, config, options))
    with (
        one_at_a_time(job.folder),
        announcing_a_hold(job.folder),
        in_folder(job) as destination,
        task_runner(job.settings.dask) as runner,
    ):
        summary = run_job(job, destination, runner)
    announce(summary)
    return summary


@_as_flow
def backfill_segments(
    source: Any = None,
    every: str = "month",
    out: str | Path | None = None,
    config: str | Path | None = None,
    since: date | str | None = None,
    **options: Any,
) -> list[Summary]:
    """Build the history of runs from one source of orders."""
    job = with_block_password(resolve_job(source, out, config, options))
    with (
        announcing_a_hold(job.folder),
        in_folder(job) as destination,
        task_runner(job.settings.dask) as runner,
    ):
        summaries = backfill(job, every, since, destination, runner)
    announce(summaries[-1])
    return summaries


@_as_flow
def score_customers(
    source: Any = None,
    to: str | Path = "scores.csv",
    out: str | Path | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> int:
    """Assign a source's customers with the stored model, and give their number."""
    job = with_block_password(resolve_job(source, out, config, options))
    return score_job(job, str(to), TaskRunner())
