"""segmentry export."""

import sys
from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.places import out_of
from segmentry.flows.exporting import export
from segmentry.profiles.wording import counted

USAGE = (
    "--to TARGET [--segment ID|NAME]... [--slipping] [--run ID] [--market NAME] [--table NAME] "
    "[--dialect NAME]"
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        required=True,
        metavar="TARGET",
        help="A .csv, .parquet or .xlsx file, a Postgres URL, or - for CSV on standard output. "
        "A .sql file gets the model, as a CASE expression, and a .dbt.sql file as a dbt model.",
    )
    parser.add_argument(
        "--segment",
        metavar="ID|NAME",
        action="append",
        default=[],
        help="Only this segment's customers. Repeat it for several, or list ids: 1,3.",
    )
    parser.add_argument(
        "--slipping",
        action="store_true",
        help="Only the valuable customers who are slipping, with the most revenue at risk first.",
    )
    parser.add_argument("--run", type=int, metavar="ID", help="The run. Default: the current one.")
    parser.add_argument("--market", metavar="NAME", help="With --per, only this market.")
    parser.add_argument(
        "--table",
        metavar="NAME",
        help="The Postgres table, by default customer_segments, or the one that a dbt model reads.",
    )
    parser.add_argument(
        "--dialect",
        metavar="NAME",
        help="The model's SQL: duckdb, postgres, mysql, sqlite, bigquery, snowflake, redshift or "
        "sqlserver.",
    )


def execute(arguments: Namespace) -> None:
    count = export(
        arguments.to,
        segment=arguments.segment,
        slipping=arguments.slipping,
        run=arguments.run,
        market=arguments.market,
        table=arguments.table,
        dialect=arguments.dialect,
        out=out_of(arguments),
    )
    if count is not None:
        print(f"Wrote {counted(count, 'customer')}.", file=sys.stderr)
