"""A source's order lines as a table beside the stored ones, so that SQL can join the two."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.flows.rereading import read_as_stored
from segmentry.settings.job import Job
from segmentry.store.database import current_run_id, rows_of


@contextmanager
def with_orders(connection: Connection, job: Job) -> Iterator[None]:
    """Within the block, the view `orders` holds the lines that count as spending, of any date."""
    run = rows_of(connection, "runs", current_run_id(connection))[0]
    settings = json.loads(run["settings"]) | {"features": None, "window_days": None, "keep": None}
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "orders.parquet"))
        read_as_stored(job, settings, "orders", lambda source: source.lines().write_parquet(path))
        connection.execute(f"create temp view orders as from read_parquet({sql.literal(path)})")
        connection.execute(f"set temp_directory = {sql.literal(Path(folder, 'spill'))}")
        yield
