"""segmentry query."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from duckdb import DuckDBPyRelation as Relation

from segmentry.flows.commands.places import out_of
from segmentry.flows.delivery import print_csv
from segmentry.flows.querying import asking
from segmentry.flows.terminal import print_lines, print_table
from segmentry.store.file_export import export_file

USAGE = "SQL [--orders SOURCE] [--format table|csv|json | --to FILE]"
MOST_TABLE_ROWS = 1000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("sql", metavar="SQL", help='A query, such as "from current_segments".')
    parser.add_argument(
        "--orders",
        action="append",
        metavar="SOURCE",
        help="Offer this source's order lines as the table orders, read as the last run read its "
        "own: customer_id, order_id, date, amount and its other columns.",
    )
    add_format_option(parser)
    parser.add_argument(
        "--to", metavar="FILE", help="Write a .csv, .parquet or .xlsx file instead."
    )


def add_format_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=list(_PRINTERS), default="table", help="Default: table."
    )


def execute(arguments: Namespace) -> None:
    with asking(arguments.sql, out_of(arguments), arguments.orders or (), arguments.to) as rows:
        if arguments.to:
            export_file(rows, Path(arguments.to))
        else:
            print_rows(rows, arguments.format)


def print_rows(rows: Relation, form: str) -> None:
    _PRINTERS[form](rows)


def _print_table(rows: Relation) -> None:
    cells = rows.limit(MOST_TABLE_ROWS + 1).project("columns(*)::varchar").fetchall()
    numbers = ("int", "float", "double", "decimal")
    right = [i for i, kind in enumerate(rows.types) if any(word in kind.id for word in numbers)]
    print_table(rows.columns, cells[:MOST_TABLE_ROWS], right)
    if len(cells) > MOST_TABLE_ROWS:
        print_lines([f"The first {MOST_TABLE_ROWS:,} rows are shown. --format csv gives them all."])


def _print_json(rows: Relation) -> None:
    objects = rows.set_alias("whole row").project('to_json("whole row")')
    separator = "["
    for batch in objects.to_arrow_reader(10_000):
        sys.stdout.write(separator + ",\n".join(batch[0].to_pylist()))
        separator = ",\n"
    print("[]" if separator == "[" else "]")


_PRINTERS = {"table": _print_table, "csv": print_csv, "json": _print_json}
