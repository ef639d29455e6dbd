"""A deployment's run is cancelled while the last one is still going in the same folder.

Prefect's own concurrency limit would do that, but its server keeps the leases in memory by default.
Killed during a run, it never frees the slot, and cancels every later run. A lock on a file is freed
by the system when its process dies.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

from filelock import FileLock, Timeout
from prefect import get_client
from prefect.exceptions import ObjectNotFound
from prefect.runtime import deployment, flow_run
from prefect.states import Crashed

from segmentry.errors import InputError, SegmentryError


class OverlapError(SegmentryError):
    """The last scheduled run is still going."""


@contextmanager
def one_at_a_time(out: Path) -> Iterator[None]:
    """A run that no deployment started goes on, to wait for the folder like any other."""
    if deployment.id is None:
        yield
        return
    lock, going = FileLock(out / ".schedule.lock"), out / ".schedule.run"
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise OverlapError(f"The last scheduled run is still going in {out}.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {out}: {error.strerror}. Pass another --out.") from None
    try:
        if going.exists():
            _mark_as_crashed(going.read_text())
        going.write_text(str(flow_run.id))
        yield
    finally:
        going.unlink(missing_ok=True)
        lock.release()


def _mark_as_crashed(flow_run_id: str) -> None:
    """A run that was killed could not say so, and Prefect would show it as running for ever."""
    with get_client(sync_client=True) as client, suppress(ObjectNotFound, ValueError):
        killed = client.read_flow_run(UUID(flow_run_id))
        if flow_run_id != flow_run.id and killed.state and killed.state.is_running():
            client.set_flow_run_state(killed.id, Crashed(message="Its process was killed."))
