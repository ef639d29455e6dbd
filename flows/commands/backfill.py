"""segmentry backfill."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands import run
from segmentry.flows.commands.launching import run_flow
from segmentry.flows.commands.options import job_of, wants_prefect
from segmentry.flows.progress import ProgressRunner, mention_compiling
from segmentry.flows.terminal import print_json

USAGE = "SOURCE... [--every month] [--since DAY] [options]"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--every",
        default="month",
        metavar="day|week|month|quarter|year",
        help="One run at the end of each. Default: month.",
    )
    parser.add_argument(
        "--since",
        metavar="DAY",
        help="Make no run as of an earlier day, YYYY-MM-DD. Earlier orders still count. "
        "Default: the first order's day.",
    )
    run.configure(parser)


def execute(arguments: Namespace) -> None:
    from segmentry.flows.commands.summary import print_summary

    job, every, since = job_of(arguments), arguments.every, arguments.since
    mention_compiling()
    if wants_prefect(arguments, job):
        summaries = run_flow("backfill_segments", job, every=every, since=since)
    else:
        from segmentry.flows.backfill import backfill
        from segmentry.flows.destinations import in_folder

        with in_folder(job) as destination:
            summaries = backfill(job, every, since, destination, ProgressRunner())
    if arguments.json:
        print_json(summaries[-1] | {"run_ids": [summary["run_id"] for summary in summaries]})
    else:
        print_summary(summaries[-1])
