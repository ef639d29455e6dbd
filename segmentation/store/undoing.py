"""Removing the latest run. Lasting tables stay as they are, and no segment id is used again."""

from dataclasses import dataclass
from datetime import date

from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.errors import InputError
from segmentry.store import schema
from segmentry.store.database import current_run_id, fetch
from segmentry.store.models import current_scorer
from segmentry.store.recording import OWN_COLUMNS, delete_runs
from segmentry.store.scoring_sql import macro_definition
from segmentry.store.set_aside import tables_set_aside


@dataclass(frozen=True)
class Undone:
    """What `segmentry undo` did."""

    removed_run_id: int
    current_run_id: int
    as_of: date | None
    """The day of the run that is now current."""
    has_all_columns: bool
    """False if current_customers lacks its measures and kept columns until the next run."""


def undo_run(connection: Connection) -> Undone:
    runs = fetch(connection, "select distinct run_id, lineage, as_of from runs order by run_id")
    *earlier, latest = runs
    if not earlier:
        raise InputError(
            f"Run {latest['run_id']} is the only stored run, so there is none to go back to. "
            "To start again, run with --force, or delete the folder."
        )
    # Each run became current in its turn, unless it was of an earlier day than the current one.
    heir = earlier[0]
    for run in earlier:
        is_backdated = run["as_of"] and heir["as_of"] and run["as_of"] < heir["as_of"]
        heir = heir if is_backdated and run["lineage"] == heir["lineage"] else run
    current, has_all_columns = current_run_id(connection), True
    delete_runs(connection, [latest["run_id"]])
    if current == latest["run_id"]:
        has_all_columns = _make_current(connection, heir["run_id"])
    else:
        heir = next(run for run in earlier if run["run_id"] == current)
    return Undone(latest["run_id"], heir["run_id"], heir["as_of"], has_all_columns)


def _make_current(connection: Connection, run_id: int) -> bool:
    """Gives whether the run's own current_customers was still there."""
    connection.execute("update runs set is_current = true where run_id = $id", {"id": run_id})
    schema.replace_current_segments(connection)
    connection.execute(macro_definition(current_scorer(connection).models))
    connection.execute("drop table current_customers")
    if table := tables_set_aside(connection).get(run_id):
        connection.execute(f"alter table {table} rename to current_customers")
    else:
        connection.execute(sql.render("store/plain_current_customers", run_id=run_id))
    connection.execute(schema.current_comments({}, [] if table else list(OWN_COLUMNS)))
    connection.execute(sql.load("store/current_names"))
    return table is not None
