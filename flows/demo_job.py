"""The demo: an invented shop's orders in the output folder, and the job that reads them."""

from collections.abc import Mapping
from pathlib import Path

from segmentry.errors import InputError
from segmentry.flows.demo_shop import write_shop
from segmentry.settings.job import Job, resolve_job
from segmentry.store.file_export import replacing
from segmentry.store.folder import changing

MOST_CUSTOMERS = 20_000_000
OPTIONS = {
    "table": "orders",
    "join": ["products"],
    "measures": {"weekend_share": "avg(if(isodow(date) >= 6, 1, 0))"},
    "describe_by": "country",
}


def demo_job(customers: int, out: Path | str | None, options: Mapping[str, object]) -> Job:
    if not 0 < customers <= MOST_CUSTOMERS:
        raise InputError(f"--customers takes 1 to {MOST_CUSTOMERS:,}.")
    folder = Path(out or "demo").expanduser()
    orders = folder / "demo_orders.duckdb"
    job = resolve_job(str(orders), folder, None, {**OPTIONS, **options})
    with changing(folder), replacing(orders) as draft:
        write_shop(draft, customers, job.settings.seed)
    return job
