"""segmentry report."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.places import out_of
from segmentry.flows.reporting import report
from segmentry.flows.terminal import print_lines

USAGE = "[--run ID] [--anonymous] [--figures DIR [--format png|svg|pdf]]"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--run", type=int, metavar="ID", help="The run. Default: the current one.")
    parser.add_argument(
        "--anonymous", action="store_true", help="Leave every customer id out, from now on."
    )
    parser.add_argument("--figures", metavar="DIR", help="Also write every chart as a file there.")
    parser.add_argument("--format", help="Of those files: png, svg or pdf. Default: png.")


def execute(arguments: Namespace) -> None:
    page = report(
        run=arguments.run,
        anonymous=arguments.anonymous,
        figures=arguments.figures,
        format=arguments.format,
        out=out_of(arguments),
    )
    print_lines([str(page), *filter(None, [arguments.figures])])
