"""The options of a stored run that last beyond it."""

import json

from duckdb import DuckDBPyConnection as Connection

from segmentry.settings.inheritance import Inheritance
from segmentry.store.database import current_run_id, rows_of
from segmentry.store.protection import files_read_as


def inheritance_of(connection: Connection, run_id: int | None = None) -> Inheritance:
    """Every option that a run was given or inherited. The default is the current run."""
    run_id = run_id or current_run_id(connection)
    run = rows_of(connection, "runs", run_id)[0]
    options = json.loads(run["given_options"])
    files = files_read_as(connection, run["source"]) if "join" in options else ()
    return Inheritance(run_id, options, json.loads(run["source_columns"]), run["as_of"], files)


def make_anonymous(connection: Connection, run_id: int) -> None:
    """Have a run's reports, and the runs that inherit from it, leave out customers' ids."""
    options = {**inheritance_of(connection, run_id).options, "anonymous": True}
    connection.execute(
        "update runs set given_options = $options where run_id = $run_id",
        {"options": json.dumps(options), "run_id": run_id},
    )
