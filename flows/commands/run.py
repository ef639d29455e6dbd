"""segmentry run."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.launching import run_flow
from segmentry.flows.commands.options import (
    add_job_options,
    add_prefect_option,
    job_of,
    wants_prefect,
)
from segmentry.flows.progress import ProgressRunner, mention_compiling
from segmentry.flows.terminal import print_json
from segmentry.settings.job import Job

USAGE = "SOURCE... [options]"


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)
    add_job_options(parser)


def add_run_options(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print the run's summary as JSON.")
    add_prefect_option(parser)


def execute(arguments: Namespace) -> None:
    run(arguments, job_of(arguments))


def run(arguments: Namespace, job: Job) -> None:
    from segmentry.flows.commands.summary import print_summary

    mention_compiling()
    if wants_prefect(arguments, job):
        summary = run_flow("segment_customers", job)
    else:
        from segmentry.flows.destinations import in_folder
        from segmentry.flows.pipeline import run_job

        with in_folder(job) as destination:
            summary = run_job(job, destination, ProgressRunner())
    (print_json if arguments.json else print_summary)(summary)
