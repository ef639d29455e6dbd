"""segmentry lift."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.campaign_lift import LiftFigures, lift_job
from segmentry.flows.commands.options import add_job_options, job_of
from segmentry.flows.terminal import print_json, print_lines, print_table
from segmentry.reports.campaign_words import points, with_interval
from segmentry.reports.formats import MoneyFormat
from segmentry.settings.source import SourceSettings

USAGE = "NAME SOURCE... [--json] [options]"
_HEADER = ("", "Contacted", "Held out", "Extra a customer", "Extra in all", "Extra buyers in 100")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="The campaign.")
    parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")
    add_job_options(parser, SourceSettings)


def execute(arguments: Namespace) -> None:
    summary = lift_job(arguments.name, job_of(arguments))
    if arguments.json:
        print_json(summary)
        return
    print_lines([summary["sentence"]])
    if summary["lift"] is None:
        return
    money, segments = MoneyFormat(summary["currency"]), summary["segments"]
    rows = [_row("All", summary, money)]
    for own in segments if len(segments) > 1 else ():
        rows.append(_row(", ".join(filter(None, [own["segment_name"], own["market"]])), own, money))
    print_lines([""])
    print_table(_HEADER, rows, range(1, len(_HEADER)))
    print_lines(["", "95% intervals are in brackets. One in twenty misses the truth by chance."])


def _row(label: str, found: LiftFigures, money: MoneyFormat) -> list[str]:
    return [
        label,
        f"{found['contacted']:,}",
        f"{found['held_out']:,}",
        with_interval(found["lift"], found["low"], found["high"], money.change),
        with_interval(found["total_lift"], found["total_low"], found["total_high"], money.change),
        with_interval(found["buyer_lift"], found["buyer_low"], found["buyer_high"], points),
    ]
