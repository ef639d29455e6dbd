"""The objects in segments.duckdb. The comments in their SQL files become SQL comments."""

import re

from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.measures.builtin import measure_of
from segmentry.store.database import FORMAT_VERSION, fetch

# Rebuilt by each run that becomes current. They are tables because DuckDB 1.0 cannot read a view
# of an attached file.
_CURRENT = ("current_customers", "current_segments", "segment_of")
_COMMENTED_COLUMN = re.compile(r"^    (?:.* as )?(?:\w+\.)?(\w+)\b.* -- (.+)$", re.MULTILINE)


def create_schema(connection: Connection) -> None:
    statements = []
    for kind in ("table", "view"):
        for name in sql.names_in(f"{kind}s"):
            text = sql.load(f"{kind}s/{name}")
            grain = " ".join(re.findall(r"^-- (.+)$", text, re.MULTILINE))
            statements += [text, comments(kind, name, grain, column_comments(text))]
    connection.execute("\n".join(statements))
    connection.execute("insert into store values ($version, 0)", {"version": FORMAT_VERSION})


def column_comments(definition: str) -> dict[str, str]:
    return dict(_COMMENTED_COLUMN.findall(definition))


def comments(kind: str, name: str, about: str, columns: dict[str, str]) -> str:
    """The statements that comment on an object and its columns."""
    targets = {f"column {name}.{sql.ident(column)}": text for column, text in columns.items()}
    targets[f"{kind} {name}"] = about
    return "\n".join(f"comment on {what} is {sql.literal(text)};" for what, text in targets.items())


def run_tables() -> list[str]:
    """The tables that have rows of each run."""
    return [name for name in sql.names_in("tables") if name != "store"]


def foreign_objects(connection: Connection) -> list[str]:
    ours = {*sql.names_in("tables"), *sql.names_in("views"), *_CURRENT}
    return [
        row["name"]
        for row in fetch(connection, sql.load("store/objects"))
        if row["name"] not in ours
    ]


def current_comments(source_columns: list[str], own_columns: list[str]) -> str:
    """The statements that comment on current_customers and current_segments."""
    members, segments = (
        column_comments(sql.load(f"tables/{t}")) for t in ("customer_segments", "segments")
    )
    columns = {
        **{name: members[name] for name in ("customer_id", "market", "segment_id", *own_columns)},
        **{name: _definition(name) for name in source_columns},
        "segment_name": "The name of the customer's segment.",
    }
    return comments(
        "table", "current_customers", "One row a customer in the current run.", columns
    ) + comments("table", "current_segments", "One row a segment in the current run.", segments)


def _definition(column: str) -> str:
    measure = measure_of(column)
    return measure.definition if measure else "From the source, in real units."
