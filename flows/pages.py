"""Which HTML files an output folder holds, and what they are called."""

import re
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from segmentry.reports.index import render_index
from segmentry.reports.page import render_report
from segmentry.reports.privacy import is_anonymous
from segmentry.store.database import current_run_id, fetch, rows_of
from segmentry.store.folder import REPORT

_FOLDER = "reports/"


def page_name(run_id: int, market: str | None = None) -> str:
    """A report's path in the output folder. The hash keeps apart markets that spell alike."""
    if market is None:
        return f"{_FOLDER}run-{run_id}.html"
    plain = "-".join(re.findall("[a-z0-9]+", market.lower()))[:40]
    return f"{_FOLDER}run-{run_id}-{plain}-{sha256(market.encode()).hexdigest()[:6]}.html"


def pages_of(
    connection: Connection,
    run_id: int,
    *,
    anonymous: bool = False,
    markets: Collection[str | None] | None = None,
) -> dict[str, str]:
    """A run's reports, or only those of some markets, and the index of runs, by path."""
    links = _links(connection)
    siblings = {key: link.removeprefix(_FOLDER) for key, link in links.items()}
    runs = rows_of(connection, "runs", run_id)
    pages = {
        links[run_id, run["market"]]: render_report(
            connection, run_id, market=run["market"], anonymous=anonymous
        )
        for run in runs
        if run["problem"] is None and (markets is None or run["market"] in markets)
    }
    has_markets = runs[0]["market"] is not None
    if has_markets:
        pages[page_name(run_id)] = render_index(connection, siblings, run_id=run_id)
    if run_id == current_run_id(connection):
        front = (
            render_index(connection, links, run_id=run_id)
            if has_markets
            else pages[page_name(run_id)]
        )
        pages[REPORT] = front
    return pages | {f"{_FOLDER}index.html": render_index(connection, siblings)}


def pages_again(connection: Connection, out: Path, markets: set[str | None]) -> dict[str, str]:
    """Pages of the current run afresh. Those that `report --anonymous` left stay anonymous."""
    run_id = current_run_id(connection)
    pages = (out / page_name(run_id, market) for market in markets)
    anonymous = any(page.exists() and is_anonymous(page.read_text("utf-8")) for page in pages)
    return pages_of(connection, run_id, anonymous=anonymous, markets=markets)


def remove_other_pages(out: Path, kept: set[int]) -> None:
    """Delete the reports of all but these runs."""
    for page in (out / _FOLDER).iterdir():
        ours = re.fullmatch(r"run-(\d+)(-.*-[0-9a-f]{6})?\.html", page.name)
        if ours and int(ours[1]) not in kept:
            page.unlink()


def _links(connection: Connection) -> dict[tuple[int, str | None], str]:
    runs = fetch(connection, "select run_id, market from runs where problem is null")
    keys = {(run["run_id"], market) for run in runs for market in (run["market"], None)}
    return {key: page_name(*key) for key in keys}
