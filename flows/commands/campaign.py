"""segmentry campaign."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from segmentry.campaigns.layouts import LAYOUTS
from segmentry.campaigns.options import DAYS, HOLDOUT
from segmentry.flows.campaign_list import CampaignList, campaign
from segmentry.flows.commands.places import out_of
from segmentry.flows.terminal import print_lines
from segmentry.profiles.wording import counted

USAGE = "NAME --to FILE [--segment ID|NAME]... [--where SQL] [options]"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="A name that is stored keeps its groups and its days.")
    add(
        "--to",
        metavar="FILE",
        help="The list: a .csv, .parquet or .xlsx file. Without it nothing is stored, "
        "and the command only says what the test could detect.",
    )
    add(
        "--segment",
        metavar="ID|NAME",
        action="append",
        default=[],
        help="Only this segment's customers. Repeat it for several. Default: all customers.",
    )
    add("--where", metavar="SQL", help='A condition on current_customers, such as "recency > 90".')
    add("--holdout", metavar="SHARE", help=f"The share not to contact. Default: {HOLDOUT}.")
    add("--date", metavar="DAY", help="The day of sending, YYYY-MM-DD. Default: today.")
    add("--days", metavar="N", help=f"The length of the test. Default: {DAYS}.")
    add("--layout", metavar="|".join(LAYOUTS), help="The columns that this platform takes.")
    add(
        "--suppress",
        metavar="FILE",
        action="append",
        default=[],
        help="Leave out the customers whose ids, emails or phones it lists. May be repeated.",
    )


def execute(arguments: Namespace) -> None:
    names = ("segment", "where", "holdout", "date", "days", "layout", "suppress")
    options = {name: getattr(arguments, name) for name in names}
    done = campaign(arguments.name, arguments.to, out=out_of(arguments), **options)
    with redirect_stdout(sys.stderr if arguments.to == "-" else sys.stdout):
        print_lines(_lines(done, is_written=bool(arguments.to)))


def _lines(done: CampaignList, *, is_written: bool) -> list[str]:
    drawn = done.campaign
    gone = drawn.contacted - done.listed - sum(done.left_out.values())
    left_out = done.left_out | ({"not in the current run": gone} if gone > 0 else {})
    return [
        *([] if done.is_new else [f'"{drawn.campaign}" was drawn before, and keeps its groups.']),
        f"{'Wrote' if is_written else 'With --to, this would write'} "
        f"{counted(done.listed, 'customer')} to contact. The hold-out is {drawn.held_out:,}, "
        f"from {drawn.first_day} to {drawn.last_day}.",
        *(f"Left out {count:,}: {reason}." for reason, count in left_out.items()),
        *done.advice,
        *(["Nothing was stored."] if done.is_new and not is_written else []),
    ]
