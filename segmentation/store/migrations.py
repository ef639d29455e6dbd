"""Bringing a database of an earlier format up to today's.

sql/migrations/N/ holds the statements that turn format N - 1 into N, one file a topic, run in
the order of their names. They change tables only: views, comments and current_segments are made
again from today's definitions.
"""

import re
from collections import defaultdict

import duckdb
from duckdb import DuckDBPyConnection as Connection
from duckdb import StatementType

from segmentry import sql
from segmentry.errors import InputError
from segmentry.store import schema

_READ_BY_ROWID = {"notices"}  # A view has no rowid.


def format_of(connection: Connection) -> int:
    ((version,),) = connection.execute("select format_version from store").fetchall()
    return int(version)


def migrate(connection: Connection) -> None:
    """Change a writable database in place, unless it has today's format already."""
    if statements := _statements_after(format_of(connection)):
        _apply(connection, statements)
        schema.create_views(connection)
        schema.comment_on_schema(connection)
        schema.replace_current_segments(connection)


def present_as_migrated(connection: Connection) -> None:
    """Make the read-only database `stored` look migrated, as the in-memory database `segmentry`.

    The migrations run on empty copies of its tables, which then give way to views of the stored
    rows. So a long history costs nothing. Only the tables whose rows a migration reads or writes
    are copied with their rows.
    """
    statements = _statements_after(format_of(connection))
    stored = _columns(connection, "stored")
    with_rows = stored.keys() & _words_in_row_changes(statements) | _READ_BY_ROWID
    connection.execute("attach ':memory:' as segmentry; use segmentry")
    connection.execute("copy from database stored to segmentry (schema)")
    for table in with_rows:
        connection.execute(f"insert into {table} from stored.{table}")
    _apply(connection, statements)
    for table, columns in _columns(connection, "segmentry").items():
        if table in stored and table not in {*with_rows, "current_segments"}:
            values = ", ".join(
                f"cast({name if name in stored[table] else default} as {kind}) as {name}"
                for name, (kind, default) in columns.items()
            )
            name = sql.ident(table)
            connection.execute(
                f"drop table {name}; create view {name} as select {values} from stored.{name}"
            )
    schema.create_views(connection)
    schema.replace_current_segments(connection)


def _statements_after(version: int) -> list[duckdb.Statement]:
    scripts = []
    for number in range(version + 1, schema.FORMAT_VERSION + 1):
        folder = f"migrations/{number}"
        scripts += [sql.load(f"{folder}/{topic}") for topic in sql.names_in(folder)]
        scripts.append(f"update store set format_version = {number}")
    return [statement for script in scripts for statement in duckdb.extract_statements(script)]


def _apply(connection: Connection, statements: list[duckdb.Statement]) -> None:
    try:
        for statement in statements:
            connection.execute(statement.query)
    except duckdb.CatalogException as error:
        raise InputError(
            f"segments.duckdb was changed outside Segmentry, and cannot be upgraded: {error}"
        ) from None


def _words_in_row_changes(statements: list[duckdb.Statement]) -> set[str]:
    changes = (StatementType.INSERT, StatementType.UPDATE, StatementType.DELETE)
    texts = (re.sub("--.*", "", s.query) for s in statements if s.type in changes)
    return {word for text in texts for word in re.findall(r"\w+", text)}


def _columns(connection: Connection, database: str) -> dict[str, dict[str, tuple[str, str]]]:
    """By table and quoted name, each column's type and default, as SQL."""
    tables: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    rows = connection.execute(sql.load("store/columns"), {"database": database}).fetchall()
    for table, column, kind, default in rows:
        tables[table][sql.ident(column)] = (kind, default or "null")
    return dict(tables)
