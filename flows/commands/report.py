"""segmentry report."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.places import out_of
from segmentry.flows.reporting import report
from segmentry.flows.terminal import print_lines

USAGE = "[--run ID] [--anonymous]"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--run", type=int, metavar="ID", help="The run. Default: the current one.")
    parser.add_argument(
        "--anonymous", action="store_true", help="Leave every customer id out, from now on."
    )


def execute(arguments: Namespace) -> None:
    page = report(run=arguments.run, anonymous=arguments.anonymous, out=out_of(arguments))
    print_lines([str(page)])
