"""The valuable customers who are slipping, as a ranked list."""

from duckdb import ColumnExpression
from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation

from segmentry import sql
from segmentry.errors import InputError
from segmentry.forecast.slipping import is_slipping
from segmentry.settings.run import stored_settings
from segmentry.store.database import current_run_id, rows_of

NOT_RANKED = {
    "alike": "the forecast could not tell them apart on the shop's own past",
    "too few": "too few came back to show that the forecast tells them apart",
    "too short": "the history is too short to check the forecast, which takes twice the horizon",
}
"""Why, for each value of `forecasts.trust` but "ranked"."""

_FIGURES = {"buy_probability", "expected_orders", "expected_spending", "revenue_at_risk"}
_OF_THE_MODEL = ("distance", "confidence", "is_outlier", "reason")


def slipping_customers(connection: Connection, run_id: int, market: str | None = None) -> Relation:
    """Those of all markets that can be ranked. Refused if none can, or if `market` cannot."""
    if run_id != current_run_id(connection):
        raise InputError("Only the current run keeps each customer's forecast.")
    forecasts = rows_of(connection, "forecasts", run_id)
    if not forecasts:
        raise InputError(
            f"Run {run_id} has no forecast. That takes a run on orders with dates, "
            "and a --horizon above 0."
        )
    trusts = [row["trust"] for row in forecasts if market in (None, row["market"])]
    if "ranked" not in trusts:
        raise InputError(f"No customers are ranked, because {NOT_RANKED[trusts[0]]}.")
    settings = stored_settings(rows_of(connection, "runs", run_id)[0]["settings"])
    if clash := _FIGURES & {*map(str.lower, [*settings.keep, *settings.describe_by])}:
        raise InputError(
            f"A column of the source has the name of the forecast's {min(clash)}, and "
            "took its place. Rename it, or leave it out of --keep and --describe-by."
        )
    condition = is_slipping(
        ColumnExpression("customers", "expected_spending"),
        ColumnExpression("customers", "revenue_at_risk"),
        ColumnExpression("forecasts", "valuable_from"),
    )
    rows = connection.sql(sql.render("store/slipping", run_id=run_id, is_slipping=condition))
    return rows.project(", ".join(sql.ident(n) for n in rows.columns if n not in _OF_THE_MODEL))
