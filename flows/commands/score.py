"""segmentry score."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.launching import run_flow
from segmentry.flows.commands.options import (
    add_job_options,
    add_prefect_option,
    job_of,
    wants_prefect,
)
from segmentry.flows.progress import ProgressRunner
from segmentry.settings.source import SourceSettings

USAGE = "SOURCE... [--to FILE] [options]"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        default="-",
        metavar="TARGET",
        help="A .csv, .parquet or .xlsx file, or a Postgres URL. Default: CSV on standard output.",
    )
    add_prefect_option(parser)
    add_job_options(parser, SourceSettings)


def execute(arguments: Namespace) -> None:
    job = job_of(arguments)
    if wants_prefect(arguments, job):
        run_flow("score_customers", job, to=arguments.to)
    else:
        from segmentry.flows.scoring import score_job

        score_job(job, arguments.to, ProgressRunner())
