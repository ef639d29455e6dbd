"""Reading on four Dask workers, beside one machine: `python -m benchmarks.cluster [CUSTOMERS]`.

The time is CPU time, of the client with its scheduler and of all workers, which are warm.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from distributed import Client, LocalCluster

from benchmarks.timing import duration, print_table
from segmentry.flows.demo_shop import write_orders
from segmentry.flows.orchestration.mailboxes import mailboxes
from segmentry.flows.runners import Runner
from segmentry.flows.shares import read_in_shares
from segmentry.flows.steps import read_customers
from segmentry.settings.job import resolve_job
from segmentry.sources.shares.peers import Peers
from segmentry.store.fingerprint import fingerprint

WORKERS = 4


class OnDask(Runner):
    """As a flow runs on a cluster, but with no Prefect server to report to."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def peers(self) -> AbstractContextManager[Sequence[Peers]]:
        return mailboxes(self._client)

    def start(self, calls: Sequence[partial[Any]]) -> list[Callable[[], Any]]:
        return [self._client.submit(call, pure=False).result for call in calls]


def cpu_time(client: Client, work: Callable[[], Any]) -> tuple[float, float, Any]:
    """The seconds of all processes, those of this one alone, and the result."""
    workers, own = sum(client.run(time.process_time).values()), time.process_time()
    result = work()
    own = time.process_time() - own
    return sum(client.run(time.process_time).values()) - workers + own, own, result


def rows(client: Client, folder: Path, customers: int) -> Iterator[list[str]]:
    write_orders(whole := folder / "orders.parquet", customers)
    (folder / "months").mkdir()
    with duckdb.connect() as db:
        month = "strftime(order_date, '%Y-%m')"
        db.execute(f"create table lines as select *, {month} as month from '{whole}'")
        for (month,) in db.sql("select distinct month from lines").fetchall():
            own = f"select * exclude (month) from lines where month = '{month}' order by order_date"
            db.execute(f"copy ({own}) to '{folder}/months/{month}.csv'")
    os.sync()
    for name, source in (("One Parquet file", whole), ("A CSV file a month", folder / "months")):
        job = resolve_job(source, None, None, {})
        alone = [cpu_time(client, partial(read_customers, job)) for _ in range(3)]
        shared = [cpu_time(client, partial(read_in_shares, job, OnDask(client))) for _ in range(3)]
        assert fingerprint(alone[0][2], job.settings) == fingerprint(shared[0][2], job.settings)
        one = min(own for _, own, _ in alone)
        four, at_home = min(found[:2] for found in shared)
        yield [name, duration(one), duration(four), f"{four / one:.2f}x", duration(at_home)]


if __name__ == "__main__":
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": None}
    with (
        TemporaryDirectory() as scratch,
        LocalCluster(n_workers=WORKERS, threads_per_worker=1, **options) as cluster,
        Client(cluster) as connected,
    ):
        print_table(
            ["Source", "One machine", "Four workers", "Ratio", "Of that, the client"],
            rows(connected, Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1_050_000),
        )
