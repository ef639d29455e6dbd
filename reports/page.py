"""The report of one market in one run: a single HTML file that needs nothing else."""

from duckdb import DuckDBPyConnection

from segmentry.reports import accounts, choice, diagnostics, overview, profiles
from segmentry.reports.customer_map import customer_maps
from segmentry.reports.flow_chart import flow_chart
from segmentry.reports.movement import movement
from segmentry.reports.rendering import render
from segmentry.reports.sample_views import SampleView
from segmentry.reports.stored import StoredRun, Tables
from segmentry.reports.trends import trends
from segmentry.selection.stability_bars import DISSOLVED, STABLE


def render_report(
    connection: DuckDBPyConnection,
    run_id: int,
    *,
    market: str | None = None,
    anonymous: bool = False,
) -> str:
    """The page, from the database alone. A run that was made anonymous is always shown so."""
    stored = StoredRun(Tables(connection, run_id, market), anonymous=anonymous)
    tried, iterations = stored.rows("k_selection"), stored.rows("fit_iterations")
    sample, moved = SampleView(stored), movement(stored)
    return render(
        "report.html",
        stored=stored,
        run=stored.run,
        run_id=run_id,
        market=market,
        notices=stored.rows("notices"),
        headline=overview.headline(stored),
        bands=overview.share_bands(stored),
        steps=overview.next_steps(stored),
        examples=stored.rows("example_customers"),
        heat_map=profiles.heat_map(stored),
        distributions=profiles.distributions(stored),
        maps=customer_maps(stored),
        movement=moved,
        flow=moved and flow_chart(moved.moves),
        trends=trends(stored),
        breakdowns=profiles.breakdowns(stored),
        tried=tried,
        methods=choice.methods(stored, tried),
        silhouettes=choice.silhouette_plot(stored),
        limits=(DISSOLVED, STABLE),
        stop_reason=diagnostics.STOP_REASONS.get(stored.run.stop_reason),
        descent=diagnostics.descent(iterations),
        restarts=diagnostics.restarts(stored),
        replay=sample.replay(iterations),
        opinions=sample.opinions(),
        drift=diagnostics.drift(stored),
        ledger=accounts.ledger(stored.tables),
        unclustered=stored.rows("unclustered"),
        scaling=accounts.scaling(stored),
        columns=accounts.source_columns(stored),
        options=accounts.options(stored),
        queries={id_: accounts.segment_query(stored, id_) for id_ in stored.keys},
    )
