"""segmentry demo."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from segmentry.errors import InputError
from segmentry.flows.commands.options import add_settings, given_settings
from segmentry.flows.commands.run import add_run_options, run
from segmentry.flows.progress import progress
from segmentry.settings.job import resolve_job

USAGE = "[options]"
MOST_CUSTOMERS = 20_000_000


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
    from segmentry.flows.demo_shop import write_orders
    from segmentry.store.file_export import replacing
    from segmentry.store.folder import changing

    if not 0 < arguments.customers <= MOST_CUSTOMERS:
        raise InputError(f"--customers takes 1 to {MOST_CUSTOMERS:,}.")
    out = Path(arguments.out or "demo")
    orders = out / "demo_orders.duckdb"
    options = {"describe_by": "country,category"} | given_settings(arguments)
    job = resolve_job(str(orders), out, None, options)
    with changing(out), progress("Invent orders"), replacing(orders) as draft:
        write_orders(draft, arguments.customers, job.settings.seed)
    run(arguments, job)
