"""Steps as Prefect tasks, here or on a Dask cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.futures import PrefectFuture

from segmentry.cluster.threads import thread_count
from segmentry.errors import InputError, PassingError, SegmentryError
from segmentry.flows.runners import Result, Runner, step_title
from segmentry.sources.shares.peers import Peers

if TYPE_CHECKING:
    from prefect_dask.task_runners import DaskTaskRunner

RETRY_DELAYS = [1.0, 4.0, 15.0, 60.0]
LONGEST_WAIT = 120


def _may_pass(_task: object, _run: object, state: State[Any]) -> bool:
    return isinstance(state.data, PassingError)


# The call comes as one partial, because Prefect would walk through dataclasses and their arrays.
@task(
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=len(RETRY_DELAYS),
    retry_delay_seconds=RETRY_DELAYS,
    retry_condition_fn=_may_pass,
)
def _step(call: Any) -> Any:
    started = time.perf_counter()
    result = call()
    get_run_logger().info("%s took %.2f s.", step_title(call), time.perf_counter() - started)
    return result


def _as_task(call: partial[Result]) -> Task[..., Any]:
    return _step.with_options(
        name=call.func.__name__,
        task_run_name=step_title(call).translate({ord("{"): "{{", ord("}"): "}}"}),
    )


class TaskRunner(Runner):
    """Runs each step as a task of the current flow run."""

    def run(self, call: partial[Result]) -> Result:
        result: Result = _as_task(call)(call)
        return result


class ClusterRunner(TaskRunner):
    """Sends independent steps to Dask, which repeats those of a worker that dies."""

    def __init__(self, dask: "DaskTaskRunner") -> None:
        self._dask = dask

    def peers(self) -> AbstractContextManager[Sequence[Peers]]:
        from segmentry.flows.orchestration.mailboxes import mailboxes

        return mailboxes(self._dask.client)

    def start(self, calls: Sequence[partial[Result]]) -> list[Callable[[], Result]]:
        if len(calls) == 1:  # Sending it away would only add the journey.
            return super().start(calls)
        futures = [self._dask.submit(_as_task(call), {"call": call}) for call in calls]
        return [partial(_result_of, future) for future in futures]


def _result_of(future: PrefectFuture[Result]) -> Result:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        raise SegmentryError(
            "Several Dask workers died on one step, perhaps for lack of memory. "
            "Lower --memory-limit to well under a worker's own limit."
        ) from None
    except CancelledError:
        raise PassingError("The Dask scheduler went away during the run.") from None


@contextmanager
def task_runner(dask: str | None) -> Iterator[Runner]:
    if dask is None:
        yield TaskRunner()
        return
    try:
        from dask import config
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise InputError("--dask needs an extra: pip install prefect-dask") from None
    local = {
        "n_workers": min(4, max(2, thread_count())),
        "threads_per_worker": 1,
        "memory_limit": None,  # DuckDB keeps its own limit, and spills.
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    runner = (
        DaskTaskRunner(cluster_kwargs=local) if dask == "local" else DaskTaskRunner(address=dask)
    )
    # Customers travel inside the graph on purpose: scattered data would die with its worker.
    with config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}), runner:
        try:
            client = runner.client
        except (OSError, ValueError) as error:
            raise InputError(f"--dask {dask}: no Dask scheduler answers there ({error}).") from None
        try:
            client.wait_for_workers(1, timeout=LONGEST_WAIT)
        except TimeoutError:
            raise PassingError(
                f"--dask {dask}: no worker came in {LONGEST_WAIT} seconds."
            ) from None
        yield ClusterRunner(runner)
