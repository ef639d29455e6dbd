"""segmentry rename."""

from argparse import ArgumentParser, Namespace

from duckdb import DuckDBPyConnection as Connection

from segmentry.flows.pages import pages_of
from segmentry.flows.terminal import print_lines
from segmentry.store.database import current_run_id
from segmentry.store.folder import Pages, existing_folder
from segmentry.store.renaming import rename_segment

USAGE = "ID NAME"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", type=int, metavar="ID", help="The segment's id.")
    parser.add_argument("name", metavar="NAME", help="Its new name.")


def execute(arguments: Namespace) -> None:
    def change(connection: Connection) -> Pages:
        rename_segment(connection, arguments.id, arguments.name)
        return pages_of(connection, current_run_id(connection))

    with existing_folder(arguments.out) as folder:
        folder.publish(change)
    print_lines([f'Segment {arguments.id} is now "{arguments.name}".'])
