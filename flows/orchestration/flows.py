"""The Prefect flows. Their keywords are the options of `segmentry run`."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from prefect import Flow
from prefect.states import Failed

from segmentry.errors import SegmentryError
from segmentry.flows.backfill import backfill
from segmentry.flows.destinations import in_folder
from segmentry.flows.orchestration.announcements import announce
from segmentry.flows.orchestration.passwords import shown, with_block_password
from segmentry.flows.orchestration.tasks import TaskRunner, task_runner
from segmentry.flows.pipeline import run_job
from segmentry.flows.scoring import score_job
from segmentry.settings.job import resolve_job
from segmentry.store.summary import Summary


class _DiscreetFlow(Flow[..., Any]):
    """Prefect stores parameters in clear text. This keeps passwords and tables out of them."""

    def __init__(self, fn: Any, **options: Any) -> None:
        options |= {"validate_parameters": False}  # Settings checks them, with clearer messages.
        super().__init__(fn, **options)
        # Prefect takes **options for one required parameter.
        self.parameters.required = [name for name in self.parameters.required if name != "options"]

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        return super().serialize_parameters(shown(parameters))


def _failing_plainly(function: Callable[..., Any]) -> Callable[..., Any]:
    """Prefect logs a traceback for an error that is raised, but not for a failed state.

    The flow's caller gets the error either way.
    """

    @wraps(function)
    def run(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except SegmentryError as error:
            return Failed(message=str(error), data=error)

    return run


@_DiscreetFlow
@_failing_plainly
def segment_customers(
    source: Any = None,
    out: str | Path | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> Summary:
    """Segment a source's customers, and publish the tables and the report."""
    job = with_block_password(resolve_job(source, out, config, options))
    with in_folder(job) as destination, task_runner(job.settings.dask) as runner:
        summary = run_job(job, destination, runner)
    announce(summary)
    return summary


@_DiscreetFlow
@_failing_plainly
def backfill_segments(
    source: Any = None,
    every: str = "month",
    out: str | Path | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> list[Summary]:
    """Build the history of runs from one source of orders."""
    job = with_block_password(resolve_job(source, out, config, options))
    with in_folder(job) as destination, task_runner(job.settings.dask) as runner:
        summaries = backfill(job, every, destination, runner)
    announce(summaries[-1])
    return summaries


@_DiscreetFlow
@_failing_plainly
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
