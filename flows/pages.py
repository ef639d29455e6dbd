"""Which HTML files an output folder holds, and what they are called."""

import re
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from segmentry.reports.index import render_index
from segmentry.reports.page import render_report
from segmentry.reports.places import PagePlace, as_front_page, as_old_page, has_links
from segmentry.reports.privacy import is_anonymous
from segmentry.store.database import current_run_id, fetch, rows_of
from segmentry.store.draft import Draft
from segmentry.store.folder import REPORT
from segmentry.store.handing_down import inheritance_of

_FOLDER = "reports/"


def page_name(run_id: int, market: str | None = None) -> str:
    """A report's path in the output folder."""
    return f"{_FOLDER}run-{run_id}{'' if market is None else '-' + market_name(market)}.html"


def market_name(market: str) -> str:
    """A market in a file's name. The hash keeps apart markets that spell alike."""
    plain = "-".join(re.findall("[a-z0-9]+", market.lower()))[:40]
    return f"{plain}-{sha256(market.encode()).hexdigest()[:6]}"


def pages_of(
    connection: Connection,
    run_id: int,
    out: Path,
    *,
    anonymous: bool = False,
    markets: Collection[str | None] | None = None,
) -> dict[str, str]:
    """A run's reports, or only those of some markets, and the index of runs, by path.

    Reports that were anonymous stay so.
    """
    anonymous |= bool(inheritance_of(connection, run_id).options.get("anonymous"))
    anonymous |= was_left_anonymous(connection, out, run_id)
    links, place = _links(connection), PagePlace(out, is_linked=True)
    runs = rows_of(connection, "runs", run_id)
    pages = {
        page_name(run_id, run["market"]): render_report(
            connection, run_id, market=run["market"], anonymous=anonymous, place=place
        )
        for run in runs
        if run["problem"] is None and (markets is None or run["market"] in markets)
    }
    if runs[0]["market"] is not None:
        pages[page_name(run_id)] = render_index(connection, links, run_id=run_id)
    if run_id == current_run_id(connection):
        pages[REPORT] = as_front_page(pages[page_name(run_id)], _FOLDER)
    else:
        pages = {name: as_old_page(html) for name, html in pages.items()}
    return pages | {f"{_FOLDER}index.html": render_index(connection, links)}


def outdated_pages(connection: Connection, run_id: int, draft: Draft) -> dict[str, str]:
    """The pages of a run that is no longer current, each with a notice that says so."""
    front = draft.page(page_name(run_id))
    current, is_first_version = current_run_id(connection), front and not has_links(front)
    names = [
        page_name(own, market)
        for own, market in _links(connection)
        if own != current and (own == run_id or is_first_version)
    ]
    return {name: as_old_page(html) for name in names if (html := draft.page(name))}


def was_left_anonymous(connection: Connection, out: Path, run_id: int) -> bool:
    """Format 1 did not store `report --anonymous`, so there only the run's pages tell of it."""
    if "anonymous" in inheritance_of(connection, run_id).options:
        return False
    runs = rows_of(connection, "runs", run_id)
    pages = (out / page_name(run_id, run["market"]) for run in runs if run["problem"] is None)
    first = next((page for page in pages if page.exists()), None)
    return first is not None and is_anonymous(first.read_text("utf-8"))


def remove_other_pages(out: Path, kept: set[int]) -> None:
    """Delete the reports of all but these runs."""
    for page in (out / _FOLDER).iterdir():
        ours = re.fullmatch(r"run-(\d+)(-.*-[0-9a-f]{6})?\.html", page.name)
        if ours and int(ours[1]) not in kept:
            page.unlink()


def _links(connection: Connection) -> dict[tuple[int, str | None], str]:
    """Each page's address from its neighbours, by run and market."""
    runs = fetch(connection, "select run_id, market from runs where problem is null")
    keys = {(run["run_id"], market) for run in runs for market in (run["market"], None)}
    return {key: page_name(*key).removeprefix(_FOLDER) for key in keys}
