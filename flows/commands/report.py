"""segmentry report."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.places import out_of
from segmentry.flows.pages import page_name, pages_of
from segmentry.flows.terminal import print_lines
from segmentry.store.database import known_run_id, open_store, published_file
from segmentry.store.folder import REPORT, changing

USAGE = "[--run ID] [--anonymous]"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--run", type=int, metavar="ID", help="The run. Default: the current one.")
    parser.add_argument("--anonymous", action="store_true", help="Leave every customer id out.")


def execute(arguments: Namespace) -> None:
    out = published_file(out_of(arguments)).parent
    with changing(out) as draft, open_store(out) as connection:
        run_id = known_run_id(connection, arguments.run)
        pages = pages_of(connection, run_id, anonymous=arguments.anonymous)
        draft.add(pages)
    print_lines([str(out / (REPORT if REPORT in pages else page_name(run_id)))])
