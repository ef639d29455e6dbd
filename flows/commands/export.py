"""segmentry export."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation

from segmentry.errors import InputError
from segmentry.flows.delivery import deliver
from segmentry.sources.postgres import is_url
from segmentry.store.database import fetch, open_store
from segmentry.store.exporting import replacing

USAGE = "--to TARGET [--segment ID|NAME] [--table NAME]"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        required=True,
        metavar="TARGET",
        help="A .csv, .parquet or .xlsx file, a Postgres URL, or - for CSV on standard output. "
        "A .sql file gets the model, as a CASE expression.",
    )
    parser.add_argument("--segment", metavar="ID|NAME", help="Only this segment's customers.")
    parser.add_argument(
        "--table",
        default="customer_segments",
        metavar="NAME",
        help="The Postgres table. Default: customer_segments.",
    )


def execute(arguments: Namespace) -> None:
    with open_store(arguments.out) as connection:
        if arguments.to.lower().endswith(".sql") and not is_url(arguments.to):
            _export_model(connection, Path(arguments.to))
            return
        rows = _customers(connection, arguments.segment)
        ((count,),) = rows.count("*").fetchall()
        deliver(rows, arguments.to, table=arguments.table)
    print(f"Wrote {count:,} customers.", file=sys.stderr)


def _export_model(connection: Connection, path: Path) -> None:
    from segmentry.store.models import current_scorer
    from segmentry.store.scoring_sql import portable_expression

    with replacing(path) as draft:
        draft.write_text(portable_expression(current_scorer(connection).models), encoding="utf-8")


def _customers(connection: Connection, segment: str | None) -> Relation:
    rows = connection.table("current_customers")
    if segment is None:
        return rows
    segments = fetch(
        connection, "select distinct segment_id, name from current_segments order by 1"
    )
    ids = [row["segment_id"] for row in segments if str(row["segment_id"]) == segment]
    ids = ids or [
        row["segment_id"] for row in segments if row["name"].casefold() == segment.casefold()
    ]
    if not ids:
        known = "; ".join(f"{row['segment_id']} {row['name']}" for row in segments)
        raise InputError(f'There is no segment "{segment}". There are: {known}.')
    return rows.filter(f"segment_id in {ids}")
