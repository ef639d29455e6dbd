"""segmentry run."""

import shlex
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from segmentry.flows.commands.launching import run_flow
from segmentry.flows.commands.options import (
    add_job_options,
    add_prefect_option,
    job_of,
    wants_prefect,
)
from segmentry.flows.progress import ProgressRunner, mention_compiling
from segmentry.flows.terminal import print_json, print_lines, print_table
from segmentry.settings.config_file import Job

if TYPE_CHECKING:
    from segmentry.store.summary import Summary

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
    mention_compiling()
    if wants_prefect(arguments, job):
        summary = run_flow("segment_customers", job)
    else:
        from segmentry.flows.destinations import in_folder
        from segmentry.flows.pipeline import run_job

        with in_folder(job.folder) as destination:
            summary = run_job(job, destination, ProgressRunner())
    (print_json if arguments.json else print_summary)(summary)


def print_summary(summary: "Summary") -> None:
    from segmentry.flows.narration import alerts, findings, reading

    print_lines([*reading(summary), "", *findings(summary), ""])
    header = ["Market", "Id", "Segment", "Customers", "Share", "Revenue", "Stability"]
    rows = [
        [
            row["market"],
            row["segment_id"],
            row["name"],
            f"{row['customers']:,}",
            f"{row['customer_share']:.1%}",
            None if row["revenue_share"] is None else f"{row['revenue_share']:.1%}",
            None if row["stability"] is None else f"{row['stability']:.2f}",
        ]
        for row in sorted(
            summary["segments"], key=lambda row: (row["market"] or "", not row["segment_id"])
        )
    ]
    shown = [i for i in range(len(header)) if any(row[i] is not None for row in rows)]
    print_table(
        [header[i] for i in shown],
        [[row[i] for i in shown] for row in rows],
        right=[place for place, i in enumerate(shown) if i not in (0, 2)],
    )
    print_lines(
        [
            "",
            *(f"! {alert}" for alert in alerts(summary)),
            f"Tables: duckdb -readonly {shlex.quote(summary['database'])}",
            f"Report: {summary['report']}",
        ]
    )
