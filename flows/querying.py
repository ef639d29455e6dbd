"""query() and runs(): the stored tables, asked in SQL."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation

from segmentry import sql as queries
from segmentry.errors import InputError
from segmentry.settings.config_file import as_tuple, output_folder
from segmentry.store.database import connect, open_store
from segmentry.store.file_export import export_file
from segmentry.store.protection import names_in_sql, protect_files
from segmentry.store.querying import read_only_query

if TYPE_CHECKING:
    import pandas as pd


def query(
    sql: str,
    *,
    orders: object = None,
    to: Path | str | None = None,
    out: Path | str | None = None,
    config: Path | str | None = None,
) -> "pd.DataFrame":
    """The result of one read-only statement on an output folder, which `to` also writes to a file.

    `orders` is a source whose order lines the statement can read as the table `orders`.
    """
    folder, sources = output_folder(out, config), as_tuple(orders)
    with asking(sql, folder, sources, to) as rows:
        if to is not None:  # Asked once, so that the file and the frame agree.
            rows = connect().from_arrow(rows.to_arrow_table())
            export_file(rows, Path(to))
        frame: pd.DataFrame = rows.df()
    return frame


def runs(*, out: Path | str | None = None, config: Path | str | None = None) -> "pd.DataFrame":
    """One row a run, or a market of a run, oldest first."""
    return query(queries.load("store/run_list"), out=out, config=config)


@contextmanager
def asking(
    sql: str, folder: Path, orders: Sequence[object] = (), to: Path | str | None = None
) -> Iterator[Relation]:
    """A statement's rows, for use within the block. `to` is where the block will write them."""
    protect_files(to, folder, [*orders, *names_in_sql(sql)])
    with open_store(folder) as connection, _orders(connection, folder, orders, sql, to):
        try:
            yield read_only_query(connection, sql)
        except duckdb.Error as error:
            raise InputError(str(error)) from None


def _orders(
    connection: Connection, folder: Path, sources: Sequence[object], sql: str, to: Path | str | None
) -> AbstractContextManager[None]:
    if not sources:
        return nullcontext()
    from segmentry.flows.order_lines import with_orders
    from segmentry.flows.rereading import all_inputs
    from segmentry.settings.job import resolve_job

    job = resolve_job(sources, folder, None, {})
    if to is not None:
        protect_files(to, folder, all_inputs(job))
    return with_orders(connection, job, sql)
