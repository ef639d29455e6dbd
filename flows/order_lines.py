"""A source's order lines as a table beside the stored ones, so that SQL can join the two."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.flows.rereading import OF_CUSTOMERS, for_orders, read_inheriting
from segmentry.settings.job import Job
from segmentry.settings.run import Settings
from segmentry.sources.reading import Source, open_source
from segmentry.store.handing_down import inheritance_of


@contextmanager
def with_orders(connection: Connection, job: Job, query: str | None = None) -> Iterator[None]:
    """Within the block, the view `orders` holds the lines that count as spending, of any date.

    If it is for one `query`, it may have only the columns that this names.
    """
    naming = query if query and _names_its_columns(connection, query) else None
    stored = for_orders(inheritance_of(connection))
    given = {name: value for name, value in job.settings if name in job.settings.model_fields_set}
    job = replace(job, settings=Settings.parse(given | dict.fromkeys(OF_CUSTOMERS)))
    # The connection outlives the block, and on Windows a file that it has open cannot be deleted.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = str(Path(folder, "orders.parquet"))

        def write_lines(job: Job) -> Source:
            with open_source(list(job.sources), job.settings) as source:
                saving = sql.render("staging/save_lines", path=path)
                source.lines(naming).query("given_lines", saving)
                return source

        read_inheriting(job, stored, write_lines)
        saved = f"from read_parquet({sql.literal(path)})"
        # Cents are quicker to write in 18 digits, but a product of two amounts needs more.
        is_narrow = str(connection.sql(f"select amount {saved}").types[0]) == "DECIMAL(18,2)"
        widened = "replace (amount::decimal(38, 2) as amount)" if is_narrow else ""
        connection.execute(f"create temp view orders as select * {widened} {saved}")
        connection.execute(f"set temp_directory = {sql.literal(Path(folder, 'spill'))}")
        yield


def _names_its_columns(connection: Connection, query: str) -> bool:
    """False if it could use a column without its name: by a star, a place or a whole row."""
    ((tree,),) = connection.execute("select json_serialize_sql($1)::varchar", [query]).fetchall()
    if re.search(
        r'"error":true|"(STAR|PIVOT|NATURAL|POSITIONAL\w*|SHOW_REF|TABLE_FUNCTION)"', tree
    ):
        return False
    aliases = re.findall(r'"type":"BASE_TABLE","alias":"([^"]+)"', tree)
    has_renamed = re.search(r'"column_name_alias":\["', tree)
    rows = (f'"column_names":["{name.lower()}"]' for name in ("orders", *aliases))
    return not has_renamed and not any(row in tree.lower() for row in rows)
