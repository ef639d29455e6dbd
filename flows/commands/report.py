"""segmentry report."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.places import out_of
from segmentry.flows.pages import page_name, pages_of
from segmentry.flows.terminal import print_lines
from segmentry.store.database import known_run_id, open_store
from segmentry.store.folder import REPORT, existing_folder

USAGE = "[--run ID] [--anonymous]"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--run", type=int, metavar="ID", help="The run. Default: the current one.")
    parser.add_argument("--anonymous", action="store_true", help="Leave every customer id out.")


def execute(arguments: Namespace) -> None:
    with existing_folder(out_of(arguments)) as folder, open_store(folder.path) as connection:
        run_id = known_run_id(connection, arguments.run)
        pages = pages_of(connection, run_id, anonymous=arguments.anonymous)
        folder.replace_pages(pages)
    print_lines([str(folder.path / (REPORT if REPORT in pages else page_name(run_id)))])
