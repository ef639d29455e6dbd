"""segmentry runs."""

from argparse import ArgumentParser, Namespace

from segmentry import sql
from segmentry.flows.commands.places import out_of
from segmentry.flows.commands.query import add_format_option, print_rows
from segmentry.store.database import open_store

USAGE = "[--format table|csv|json]"


def configure(parser: ArgumentParser) -> None:
    add_format_option(parser)


def execute(arguments: Namespace) -> None:
    with open_store(out_of(arguments)) as connection:
        print_rows(connection.sql(sql.load("store/run_list")), arguments.format)
