"""segmentry rename."""

from argparse import ArgumentParser, Namespace

from duckdb import DuckDBPyConnection as Connection

from segmentry.flows.commands.places import out_of
from segmentry.flows.pages import pages_again
from segmentry.flows.terminal import print_lines
from segmentry.store.database import published_file
from segmentry.store.draft import Pages
from segmentry.store.folder import changing
from segmentry.store.lookup import segment_ids
from segmentry.store.renaming import rename_segment

USAGE = "ID NAME"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("segment", metavar="ID", help="The segment's id, or its present name.")
    parser.add_argument("name", metavar="NAME", help="Its new name.")


def execute(arguments: Namespace) -> None:
    out = published_file(out_of(arguments)).parent
    ids: list[int] = []

    def change(connection: Connection) -> Pages:
        ids.extend(segment_ids(connection, arguments.segment))
        markets = [rename_segment(connection, segment_id, arguments.name) for segment_id in ids]
        return pages_again(connection, out, set().union(*markets))

    with changing(out) as draft:
        draft.change(change)
    print_lines(f'Segment {segment_id} is now "{arguments.name}".' for segment_id in ids)
