"""DuckDB and SQLite files and Postgres servers, all opened read-only."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from segmentry import sql
from segmentry.errors import InputError, PassingError
from segmentry.sources.engine import Engine, gist
from segmentry.sources.readers import postgres
from segmentry.sources.readers.part import Part
from segmentry.sources.words import listed, match_name
from segmentry.sql import ident

_BATCH_ROWS = 50_000
_LOCK_WAIT_SECONDS = 1


def read_duckdb(
    engine: Engine, path: Path, name: str, table: str | None, query: str | None
) -> Part:
    """A table is read in place. A query or view runs once."""
    catalog, tables = _attach(engine, path)
    if query is None:
        schema, table = _choose(name, [row[:2] for row in tables], table)
        query = f"from {catalog}.{ident(schema)}.{ident(table)}"
        name = f"{name}, table {table}"
        if (schema, table, True) in (row[:3] for row in tables):
            return Part(name, query.removeprefix("from "), row="rowid")
    return stage_query(engine, name, catalog, query)


def stage_query(engine: Engine, name: str, catalog: str, query: str) -> Part:
    """The result of one SELECT among the tables of a catalog."""
    statements = duckdb.extract_statements(query)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise InputError("--query must be one SELECT statement.")
    staged = engine.new_name()
    engine.rows("staging/stage_query", catalog=catalog, table=staged, query=statements[0].query)
    return Part(name, staged, row="rowid")


def read_sqlite(
    engine: Engine, path: Path, name: str, table: str | None, query: str | None
) -> Part:
    """Cells cross as text, because a SQLite column may hold any mix of types."""
    try:
        with closing(_connect_sqlite(path)) as db:
            db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO write files.
            if query is None:
                _, table = _choose(name, db.execute(sql.load("probes/sqlite_tables")), table)
                name, query = f"{name}, table {table}", f"select * from {ident(table)}"
            cursor = db.execute(query)
            if cursor.description is None:
                raise InputError("--query must be one SELECT statement.")
            header = [column[0] for column in cursor.description]
            with_decimal_point: set[int] = set()
            staged = _stage(engine, name, _as_text(cursor, with_decimal_point))
    except sqlite3.Error as error:
        if "locked" in str(error):
            raise PassingError(f"{name} is locked by a program that is writing to it.") from None
        raise InputError(f"{name} cannot be read: {gist(error)}.") from None
    return Part(name, staged, header, "rowid", with_decimal_point=frozenset(with_decimal_point))


def read_postgres(engine: Engine, url: str, table: str | None, query: str | None) -> Part:
    """Rows stream into DuckDB a batch at a time."""
    name = postgres.redact(url)
    with postgres.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute("set transaction read only")
        if query is None:
            cursor.execute(sql.load("probes/postgres_tables"))
            schema, table = _choose(name, cursor.fetchall(), table)
            name, query = f"{name}, table {table}", f"select * from {ident(schema)}.{ident(table)}"
        select = partial(sql.render, "staging/postgres_rows", query=query.rstrip("; \t\r\n"))
        cursor.execute(select(names=None, types=None))
        names = cursor.fetch_arrow_table().column_names
        cursor.execute(select(names=names, types=None))
        (types,) = cursor.fetchall()
        cursor.execute(select(names=names, types=types))
        staged = _stage(engine, name, cursor.fetch_record_batch())
    for position, own in enumerate(types):
        if own.startswith(("numeric", "money")):
            is_whole = engine.row("probes/is_whole", table=staged, field=f"f{position}")[0]
            kind = "decimal(38, 0)" if is_whole else "double"  # A double would round a long id.
            engine.db.execute(f"alter table {staged} alter f{position} type {kind}")
    return Part(name, staged, names, "rowid")


def duckdb_tables(engine: Engine, path: Path) -> dict[str, list[str]]:
    """The columns of each table and view."""
    return _by_table((row[0], row[1], name) for row in _attach(engine, path)[1] for name in row[3])


def sqlite_tables(path: Path) -> dict[str, list[str]]:
    """The columns of each table. Of a file that cannot be read none: reading it will say why."""
    with suppress(sqlite3.Error), closing(_connect_sqlite(path)) as db:
        return _by_table(db.execute(sql.load("probes/sqlite_columns")))
    return {}


def postgres_tables(url: str) -> dict[str, list[str]]:
    """The columns of each table and view that the user may read."""
    with postgres.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute(sql.load("probes/postgres_columns"))
        return _by_table(cursor.fetchall())


def _by_table(columns: Iterable[Sequence[str]]) -> dict[str, list[str]]:
    tables: dict[str, list[str]] = {}
    for schema, table, column in columns:
        tables.setdefault(_short_name(schema, table), []).append(column)
    return tables


def _short_name(schema: str, table: str) -> str:
    return table if schema in ("main", "public") else f"{schema}.{table}"


def _attach(engine: Engine, path: Path) -> tuple[str, list[Any]]:
    """The file's catalog and tables. DuckDB attaches a file only once, so its path is its name."""
    catalog = "file_" + hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]
    return catalog, engine.rows("staging/attach", path=path, catalog=catalog)


def _connect_sqlite(path: Path) -> sqlite3.Connection:
    address = f"{path.resolve().as_uri()}?mode=ro"
    return sqlite3.connect(address, timeout=_LOCK_WAIT_SECONDS, uri=True)


def _choose(name: str, found: Iterable[Sequence[str]], wanted: str | None) -> tuple[str, str]:
    """The schema and name of the table to read."""
    tables = {_short_name(schema, table): (schema, table) for schema, table in found}
    if not tables:
        raise InputError(f"{name} has no tables.")
    if wanted is None:
        if len(tables) > 1:
            raise InputError(
                f"{name} has the tables {listed(list(tables), 40)}. "
                "Pass --table with the one of orders, and --join with any that belong to it."
            )
        return next(iter(tables.values()))
    bare = [table for _, table in tables.values()]
    spellings = {
        table: (schema, table) for schema, table in tables.values() if bare.count(table) == 1
    }
    spellings |= {".".join(pair): pair for pair in tables.values() if "." in wanted} | tables
    return spellings[match_name(wanted, list(spellings), "--table", name)]


def _as_text(cursor: sqlite3.Cursor, with_decimal_point: set[int]) -> Iterator[pa.RecordBatch]:
    while rows := cursor.fetchmany(_BATCH_ROWS):
        columns = {}
        for position, cells in enumerate(zip(*rows, strict=True)):
            kinds = set(map(type, cells)) - {type(None)}
            if float in kinds:
                with_decimal_point.add(position)
            if len(kinds) > 1 or bytes in kinds:
                cells = tuple(map(_cell_text, cells))
            columns[f"f{position}"] = pa.array(cells).cast(pa.string())
        yield pa.record_batch(columns)


def _cell_text(cell: object) -> str | None:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.hex() if isinstance(cell, bytes) else None if cell is None else str(cell)


def _stage(engine: Engine, name: str, batches: Iterable[pa.RecordBatch]) -> str:
    table, exists = engine.new_name(), False
    for batch in batches:
        engine.db.register("incoming", batch)
        engine.rows("staging/stage", table=table, relation="incoming", exists=exists)
        exists = True
    if not exists:
        raise InputError(f"{name} has no rows.")
    return table
