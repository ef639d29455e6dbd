"""Reading back what was fitted for a forecast."""

from duckdb import DuckDBPyConnection as Connection

from segmentry.forecast.forecaster import Forecaster
from segmentry.store.database import current_run_id, rows_of


def current_forecasters(connection: Connection) -> dict[str | None, Forecaster]:
    """By market. Empty if the current run has no forecast."""
    rows = rows_of(connection, "forecast_models", current_run_id(connection))
    return {row["market"]: Forecaster.from_json(row["parameters"]) for row in rows}
