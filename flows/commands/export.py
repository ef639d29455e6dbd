"""segmentry export."""

import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation

from segmentry.flows.commands.places import out_of
from segmentry.flows.delivery import deliver, protect_sources
from segmentry.profiles.wording import counted
from segmentry.sources.readers.postgres import is_url
from segmentry.store.database import fetch, open_store, stored_sources
from segmentry.store.file_export import replacing
from segmentry.store.lookup import segment_ids

USAGE = "--to TARGET [--segment ID|NAME]... [--table NAME]"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        required=True,
        metavar="TARGET",
        help="A .csv, .parquet or .xlsx file, a Postgres URL, or - for CSV on standard output. "
        "A .sql file gets the model, as a CASE expression.",
    )
    parser.add_argument(
        "--segment",
        metavar="ID|NAME",
        action="append",
        default=[],
        help="Only this segment's customers. Repeat it for several, or list ids: 1,3.",
    )
    parser.add_argument(
        "--table",
        default="customer_segments",
        metavar="NAME",
        help="The Postgres table. Default: customer_segments.",
    )


def execute(arguments: Namespace) -> None:
    with open_store(out_of(arguments)) as connection:
        protect_sources(arguments.to, stored_sources(connection))
        if arguments.to.lower().endswith(".sql") and not is_url(arguments.to):
            _export_model(connection, Path(arguments.to))
            return
        rows = _customers(connection, arguments.segment)
        ((count,),) = rows.count("*").fetchall()
        deliver(rows, arguments.to, table=arguments.table)
    print(f"Wrote {counted(count, 'customer')}.", file=sys.stderr)


def _export_model(connection: Connection, path: Path) -> None:
    from segmentry.store.models import current_scorer
    from segmentry.store.scoring_sql import portable_expression

    with replacing(path) as draft:
        draft.write_text(portable_expression(current_scorer(connection).models), encoding="utf-8")


def _customers(connection: Connection, segments: list[str]) -> Relation:
    rows = connection.table("current_customers")
    if not fetch(connection, "from current_segments where market is not null"):
        rows = rows.project("* exclude (market)")
    if not segments:
        return rows
    # A name may hold commas itself, so only a list of ids is split.
    words = [w for s in segments for w in (s.split(",") if re.fullmatch(r"[\d, ]+", s) else [s])]
    ids = [found for word in words for found in segment_ids(connection, word)]
    return rows.filter(f"segment_id in {ids}")
