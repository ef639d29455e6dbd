"""The objects in segments.duckdb. The comments in their SQL files become SQL comments."""

import re

from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.measures.builtin import measure_of
from segmentry.store.set_aside import is_set_aside

FORMAT_VERSION = 2
"""The layout that sql/tables, sql/lasting_tables and sql/views define."""

# Rebuilt by each run that becomes current. They are tables because DuckDB 1.0 cannot read a view
# of an attached file.
_CURRENT = ("current_customers", "current_segments", "segment_of")
_GRAIN = re.compile(r"^-- (.+)$", re.MULTILINE)
_COMMENTED_COLUMN = re.compile(r"^    (?:.* as )?(?:\w+\.)?(\w+)\b.* -- (.+)$", re.MULTILINE)


def create_schema(connection: Connection) -> None:
    """Give an empty database every table and view."""
    connection.execute("\n".join(_tables().values()))
    create_views(connection)
    comment_on_schema(connection)
    connection.execute(
        "insert into store (format_version, last_segment_id) values ($version, 0)",
        {"version": FORMAT_VERSION},
    )


def create_views(connection: Connection) -> None:
    for name, definition in _definitions("views").items():
        connection.execute(f"drop view if exists {name}; {definition}")


def comment_on_schema(connection: Connection) -> None:
    statements = [
        comments(kind, name, " ".join(_GRAIN.findall(text)), column_comments(text))
        for kind, definitions in (("table", _tables()), ("view", _definitions("views")))
        for name, text in definitions.items()
    ]
    connection.execute("\n".join(statements))


def replace_current_segments(connection: Connection) -> None:
    connection.execute(sql.load("store/current_segments"))
    columns = column_comments(sql.load("tables/segments"))
    about = "One row a segment in the current run."
    connection.execute(comments("table", "current_segments", about, columns))


def column_comments(definition: str) -> dict[str, str]:
    return dict(_COMMENTED_COLUMN.findall(definition))


def comments(kind: str, name: str, about: str, columns: dict[str, str]) -> str:
    """The statements that comment on an object and its columns."""
    targets = {f"column {name}.{sql.ident(column)}": text for column, text in columns.items()}
    targets[f"{kind} {name}"] = about
    return "\n".join(f"comment on {what} is {sql.literal(text)};" for what, text in targets.items())


def run_tables() -> list[str]:
    """The tables that have rows of each run. A run that is deleted takes those rows with it."""
    return sql.names_in("tables")


def lasting_tables() -> list[str]:
    """The tables whose rows outlive the runs."""
    return sql.names_in("lasting_tables")


def foreign_objects(connection: Connection) -> list[str]:
    ours = {*run_tables(), *lasting_tables(), *sql.names_in("views"), *_CURRENT}
    found = connection.execute(sql.load("store/objects")).fetchall()
    return [name for (name,) in found if name not in ours and not is_set_aside(name)]


def current_comments(source_columns: dict[str, str | None], own_columns: list[str]) -> str:
    """The statements that comment on current_customers."""
    members = column_comments(sql.load("tables/customer_segments"))
    columns = {
        **{name: members[name] for name in ("customer_id", "market", "segment_id", *own_columns)},
        **{name: _definition(meaning) for name, meaning in source_columns.items()},
        "segment_name": "The name of the customer's segment.",
    }
    return comments("table", "current_customers", "One row a customer in the current run.", columns)


def _tables() -> dict[str, str]:
    return _definitions("tables") | _definitions("lasting_tables")


def _definitions(folder: str) -> dict[str, str]:
    return {name: sql.load(f"{folder}/{name}") for name in sql.names_in(folder)}


def _definition(meaning: str | None) -> str:
    measure = measure_of(meaning)
    return measure.definition if measure else "From the source, in real units."
