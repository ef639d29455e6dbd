"""The pages that lead to reports: the list of runs, and the markets of one run."""

from collections.abc import Mapping
from types import SimpleNamespace as Row

from duckdb import DuckDBPyConnection

from segmentry import sql
from segmentry.reports.accounts import ledger
from segmentry.reports.palette import Key
from segmentry.reports.rendering import render
from segmentry.reports.stored import Tables, fetch


def render_index(
    connection: DuckDBPyConnection,
    links: Mapping[tuple[int, str | None], str],
    *,
    run_id: int | None = None,
) -> str:
    """All runs, or the markets of `run_id`. `links` has an address for each (run, market)."""
    entries = fetch(connection, sql.load("reports/run_list"), run_id=run_id)
    for entry in entries:
        entry.link = links.get((entry.run_id, entry.listed_market))
        entry.is_single = run_id is not None or not entry.markets
        segments = entry.segments if entry.is_single and not entry.problem else None
        entry.parts = [(Key.of(Row(**own)), own["customers"]) for own in segments or []]
    stray = None if run_id is None else ledger(Tables(connection, run_id, None))
    return render("index.html", entries=entries, run_id=run_id, stray=stray)
