"""segmentry runs."""

from argparse import ArgumentParser, Namespace

from segmentry import sql
from segmentry.flows.commands.query import add_format_option, print_query

USAGE = "[--format table|csv|json]"


def configure(parser: ArgumentParser) -> None:
    add_format_option(parser)


def execute(arguments: Namespace) -> None:
    print_query(arguments, sql.load("store/run_list"))
