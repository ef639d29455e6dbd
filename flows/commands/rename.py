"""segmentry rename."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.places import out_of
from segmentry.flows.reporting import rename
from segmentry.flows.terminal import print_lines

USAGE = "ID NAME"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("segment", metavar="ID", help="The segment's id, or its present name.")
    parser.add_argument("name", metavar="NAME", help="Its new name.")


def execute(arguments: Namespace) -> None:
    ids = rename(arguments.segment, arguments.name, out=out_of(arguments))
    print_lines(f'Segment {segment_id} is now "{arguments.name}".' for segment_id in ids)
