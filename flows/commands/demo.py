"""segmentry demo."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.options import add_settings, given_settings
from segmentry.flows.commands.run import add_run_options, run
from segmentry.flows.progress import progress

USAGE = "[options]"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--customers",
        type=int,
        default=5000,
        metavar="N",
        help="The size of the shop. Default: 5000.",
    )
    add_run_options(parser)
    add_settings(parser)


def execute(arguments: Namespace) -> None:
    from segmentry.flows.demo_job import demo_job

    with progress("Invent orders"):
        job = demo_job(arguments.customers, arguments.out, given_settings(arguments))
    run(arguments, job)
