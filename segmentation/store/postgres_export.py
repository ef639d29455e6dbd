"""Writing a table of customers to Postgres."""

from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyRelation as Relation

from segmentry import sql
from segmentry.errors import InputError
from segmentry.sources.readers.postgres import connect

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Cursor

_MARK = "Exported by Segmentry. Each export replaces these rows."
_STAGE = "segmentry_arriving"


def export_postgres(rows: Relation, url: str, table: str) -> None:
    """Fill a table in one transaction, creating it if need be.

    The table is emptied rather than dropped, so that its grants and the views on it survive, and
    only if an export made it. It gains any new columns, and those that no longer come stay empty.
    """
    target = ".".join(sql.ident(part) for part in table.rpartition(".")[::2] if part)
    with connect(url) as connection, connection.cursor() as cursor:
        # Two exports at once would each delete the old rows only, and leave both sets of new ones.
        _ask(cursor, "select 1 from pg_advisory_xact_lock(hashtext($1))", target)
        found = _ask(cursor, sql.load("store/postgres_comment"), target)
        if found not in ([], [(_MARK,)]):
            raise InputError(
                f"The table {table} exists and is not an export. Pass another --table."
            )
        # ADBC appends only to columns of its own names and types, so the rows arrive beside it.
        cursor.adbc_ingest(_STAGE, rows.to_arrow_reader(100_000), temporary=True)
        if not found:
            cursor.execute(f"create table {target} (like {_STAGE})")
            cursor.execute(f"comment on table {target} is {sql.literal(_MARK)}")
        arriving, present = (
            dict(_ask(cursor, sql.load("store/postgres_columns"), name))
            for name in (_STAGE, target)
        )
        cursor.execute(f"delete from {target}")
        for name, kind in arriving.items():
            if name not in present:
                cursor.execute(f"alter table {target} add column {sql.ident(name)} {kind}")
            elif kind != present[name]:
                cursor.execute(
                    f"alter table {target} alter {sql.ident(name)} type {kind} using null"
                )
        columns = ", ".join(map(sql.ident, arriving))
        cursor.execute(f"insert into {target} ({columns}) select * from {_STAGE}")
        connection.commit()


def _ask(cursor: "Cursor", query: str, value: str) -> list[Any]:
    cursor.execute(query, (value,))
    return cursor.fetchall()
