"""Opening segments.duckdb, and making sure that it is ours."""

import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.errors import InputError
from segmentry.settings import DEFAULT_OUT
from segmentry.sql import Row
from segmentry.store import files
from segmentry.store.migrations import format_of, migrate, present_as_migrated
from segmentry.store.schema import FORMAT_VERSION

FILE_NAME = "segments.duckdb"
WRITABLE = "read_write, storage_version 'v1.0.0'"
"""How to attach a file that is to be written, so that DuckDB 1.0 can open it."""


def connect() -> Connection:
    """An in-memory database that downloads nothing and spills nothing into the working folder."""
    config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
    return duckdb.connect(config=config).execute("set enable_progress_bar = false")


def attach(path: Path, options: str, *, name: str = "segmentry") -> Connection:
    # duckdb.connect(path) would share this process's open instance of a file since replaced.
    connection = connect()
    connection.execute(f"attach {sql.literal(path.absolute())} as {name} (type duckdb, {options})")
    return connection.execute(f"use {name}")


def published_file(out: Path | str | None) -> Path:
    path = Path(out or DEFAULT_OUT, FILE_NAME)
    if not path.exists():
        nearby = [f"--out {found.parent}" for found in sorted(Path().glob(f"*/{FILE_NAME}"))[:3]]
        hint = " or ".join(nearby) or "--out"
        raise InputError(f"{path} does not exist. Start with segmentry run, or pass {hint}.")
    return path


def open_store(out: Path | str | None) -> Connection:
    """The published database of an output folder, read-only and in today's format."""
    path = published_file(out)
    connection = open_as_stored(path)
    if format_of(connection) == FORMAT_VERSION:
        return connection
    connection.close()
    connection = attach(path, "read_only", name="stored")
    present_as_migrated(connection)
    return connection


def open_lastingly(out: Path) -> Connection:
    """As `open_store`, for a reader that may stay open, and must not block the next run."""
    return in_memory(published_file(out)) if files.OPEN_FILES_BLOCK else open_store(out)


def open_as_stored(path: Path) -> Connection:
    """A published database, read-only and in the format that it was written in."""
    try:
        connection = attach(path, "read_only")
        version = format_of(connection)
    except (duckdb.Error, ValueError) as error:
        raise InputError(f"{path} {_why_unopened(error, path)}") from None
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {version}, and this Segmentry reads up to {FORMAT_VERSION}. "
            "Upgrade Segmentry."
        )
    return connection


def _why_unopened(error: Exception, path: Path) -> str:
    said = str(error).replace(str(path.absolute()), "")
    # The second wording is that of Windows.
    if re.search("Could not set lock|being used by another process", said):
        return "is open for writing elsewhere. Close it there."
    if re.search("Permission denied|Access is denied", said):
        return "cannot be read: permission denied."
    is_other_file = "not a valid DuckDB database file" in said
    if is_other_file or isinstance(error, duckdb.ProgrammingError | ValueError):
        return "is not a Segmentry database. Move it, or pass --out."
    return (
        f"is damaged ({said.splitlines()[0]}). Restore it from a backup, or move it away and "
        "build the history again with segmentry backfill."
    )


def as_bytes(connection: Connection) -> bytes:
    """A connection's database as the content of a file."""
    with TemporaryDirectory() as folder:
        path = Path(folder, FILE_NAME)
        connection.execute(f"attach {sql.literal(path)} as duplicate ({WRITABLE})")
        try:
            ((name,),) = connection.execute("select current_database()").fetchall()
            connection.execute(f"copy from database {sql.ident(name)} to duplicate")
        finally:
            connection.execute("detach duplicate")
        return path.read_bytes()


def from_bytes(content: bytes) -> Connection:
    """A database in memory, from the content of a file."""
    with TemporaryDirectory() as folder:
        path = Path(folder, FILE_NAME)
        path.write_bytes(content)
        return in_memory(path)


def in_memory(path: Path) -> Connection:
    """A copy of a database, in today's format, which leaves its file closed."""
    connection = attach(path, "read_only")
    connection.execute("copy from database segmentry to memory; use memory; detach segmentry")
    migrate(connection)
    return connection


def fetch(
    connection: Connection, query: str, values: Mapping[str, object] | None = None
) -> list[Row]:
    result = connection.execute(query, values)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def rows_of(connection: Connection, table: str, run_id: int) -> list[Row]:
    """A run's rows of a small table, without `run_id`, by market and then by the first column."""
    query = f"select * exclude (run_id) from {sql.ident(table)} where run_id = $run_id order by all"
    return fetch(connection, query, {"run_id": run_id})


def current_run_id(connection: Connection) -> int:
    return int(fetch(connection, "select max(run_id) as id from runs where is_current")[0]["id"])


def known_run_id(connection: Connection, run_id: int | None) -> int:
    """The run that a user asked for, or the current one."""
    if run_id is None:
        return current_run_id(connection)
    if not rows_of(connection, "runs", run_id):
        raise InputError(f"There is no run {run_id}. segmentry runs lists them.")
    return run_id
