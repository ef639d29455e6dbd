"""segmentry schedule."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.options import add_job_options, given_settings
from segmentry.flows.commands.places import config_of
from segmentry.flows.scheduling import schedule

USAGE = "--cron EXPR [SOURCE...] [--config FILE] [options]"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--cron",
        required=True,
        metavar="EXPR",
        help='When to run. "0 6 * * 1" is Mondays at 06:00.',
    )
    parser.add_argument(
        "--timezone", default="UTC", metavar="ZONE", help="Such as Europe/London. Default: UTC."
    )
    parser.add_argument(
        "--port",
        type=int,
        default=4200,
        metavar="N",
        help="The port to try first, if a server is started. Default: 4200.",
    )
    add_job_options(parser)


def execute(arguments: Namespace) -> None:
    schedule(
        arguments.source,
        cron=arguments.cron,
        timezone=arguments.timezone,
        port=arguments.port,
        out=arguments.out,
        config=config_of(arguments),
        **given_settings(arguments),
    )
