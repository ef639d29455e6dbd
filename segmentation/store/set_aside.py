"""current_customers as earlier runs left it, which `undo` brings back.

Only that table has a run's measures and kept columns. A new run renames it and does not replace it,
which takes no time. Every run copies the database, so only the latest few are kept.
"""

import re

from duckdb import DuckDBPyConnection as Connection

from segmentry import sql

KEPT = 3
_NAME = re.compile(r"customers_of_run_(\d+)")


def is_set_aside(table: str) -> bool:
    return bool(_NAME.fullmatch(table))


def tables_set_aside(connection: Connection) -> dict[int, str]:
    """Their names, by run."""
    names = (name for (name,) in connection.execute("show tables").fetchall())
    return {int(found[1]): found[0] for name in names if (found := _NAME.fullmatch(name))}


def set_aside(connection: Connection, run_id: int) -> None:
    """Make way for another run's current_customers."""
    table = f"customers_of_run_{run_id}"
    about = sql.literal(f"current_customers as run {run_id} left it, for segmentry undo.")
    connection.execute(f"alter table current_customers rename to {table}")
    connection.execute(f"comment on table {table} is {about}")
    drop_surplus(connection)


def drop_surplus(connection: Connection) -> None:
    """Drop those of deleted runs, and all but the latest of the others."""
    tables = tables_set_aside(connection)
    stored = {run_id for (run_id,) in connection.execute("select run_id from runs").fetchall()}
    for run_id in tables.keys() - sorted(tables.keys() & stored)[-KEPT:]:
        connection.execute(f"drop table {tables[run_id]}")
