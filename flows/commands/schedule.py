"""segmentry schedule."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from segmentry.errors import InputError, SegmentryError
from segmentry.flows.commands.options import add_job_options, given_settings
from segmentry.flows.commands.places import config_of
from segmentry.flows.terminal import print_lines, printable
from segmentry.settings.job import Job, resolve_job
from segmentry.sources.readers.postgres import split_password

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
    config = config_of(arguments)
    job = resolve_job(arguments.source, arguments.out, config, given_settings(arguments))
    if job.settings.force or not job.is_named:
        raise InputError(
            "A schedule can use neither --force, which would renumber the segments at each run, "
            "nor standard input."
        )

    from segmentry.flows.orchestration.server import prefect_server
    from segmentry.flows.orchestration.serving import cron_schedule, next_times, serve

    schedule = cron_schedule(arguments.cron, arguments.timezone)
    _try_source(job)
    parameters = _parameters(arguments, config, job)
    with prefect_server(arguments.port) as address:
        times = ", ".join(f"{time:%a %Y-%m-%d %H:%M}" for time in next_times(schedule))
        print_lines(
            [
                f"Prefect UI: {address}",
                f"Next runs ({arguments.timezone}): {times}",
                "Ctrl-C stops the schedule.",
            ]
        )
        serve(schedule, job.folder.absolute(), parameters)


def _try_source(job: Job) -> None:
    """A fault should show now, not on Monday. But the export may arrive later, so none is fatal."""
    from segmentry.sources.reading import open_source

    try:
        if not job.settings.password_block:
            with open_source(list(job.sources), job.settings):
                pass
    except SegmentryError as error:
        print(printable(f"! A run would fail at present. {error}"), file=sys.stderr)


def _parameters(arguments: Namespace, config: str | None, job: Job) -> dict[str, object]:
    """Only what the command line gave: each run reads the config file afresh."""
    parameters: dict[str, object] = {
        "out": str(job.folder.absolute()),
        "options": given_settings(arguments),
    }
    if config:
        parameters["config"] = str(Path(config).absolute())
    if arguments.source:
        sources, passwords = zip(
            *(split_password(str(s)) for s in job.anchored().sources), strict=True
        )
        parameters["source"] = list(sources)
        for password in filter(None, passwords):
            os.environ["PGPASSWORD"] = password  # The runs inherit it, and Prefect never sees it.
    return parameters
