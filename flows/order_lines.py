"""A source's order lines as a table beside the stored ones, so that SQL can join the two."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.flows.rereading import for_rereading, read_inheriting
from segmentry.settings.job import Job
from segmentry.settings.run import Settings
from segmentry.sources.reading import Source, open_source
from segmentry.store.handing_down import inheritance_of

_OF_CUSTOMERS = {"as_of", "window_days", "features", "measures", "keep", "describe_by"}
"""Options that would only narrow the lines, or add nothing to them."""


@contextmanager
def with_orders(connection: Connection, job: Job) -> Iterator[None]:
    """Within the block, the view `orders` holds the lines that count as spending, of any date."""
    stored = for_rereading(inheritance_of(connection))
    stored = stored.only(stored.options.keys() - _OF_CUSTOMERS)
    given = {name: value for name, value in job.settings if name in job.settings.model_fields_set}
    job = replace(job, settings=Settings.parse(given | dict.fromkeys(_OF_CUSTOMERS)))
    # The connection outlives the block, and on Windows a file that it has open cannot be deleted.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = str(Path(folder, "orders.parquet"))

        def write_lines(job: Job) -> Source:
            with open_source(list(job.sources), job.settings) as source:
                source.lines().write_parquet(path)
                return source

        read_inheriting(job, stored, write_lines)
        connection.execute(f"create temp view orders as from read_parquet({sql.literal(path)})")
        connection.execute(f"set temp_directory = {sql.literal(Path(folder, 'spill'))}")
        yield
