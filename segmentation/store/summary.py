"""A stored run in brief, as values that JSON can hold."""

import json
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from segmentry.settings.inheritance import Inheritance
from segmentry.sql import Row
from segmentry.store.database import rows_of

Summary = dict[str, Any]

_OF_MARKET = (
    "k",
    "verdict",
    "reason",
    "runner_up",
    "wcss",
    "stop_reason",
    "model_run_id",
    "model_change",
    "refit_reason",
)
_TABLES = (
    "segments",
    "excluded",
    "statuses",
    "notices",
    "segment_changes",
    "migrations",
    "forecasts",
    "segment_forecasts",
)


def summarise(connection: Connection, run_id: int, *, is_new: bool) -> Summary:
    """With --per, K and its evidence are null at the top and given for each of `markets`."""
    runs = rows_of(connection, "runs", run_id)
    run, totals = runs[0], rows_of(connection, "totals", run_id)
    has_markets = run["market"] is not None
    amounts = [row["amount"] for row in totals if row["amount"] is not None]
    is_one_currency = json.loads(run["settings"])["per"] is None
    return {
        "run_id": run_id,
        "is_new": is_new,
        "is_current": run["is_current"],
        "as_of": run["as_of"] and run["as_of"].isoformat(),
        "previous_run_id": run["previous_run_id"],
        "source": run["source"],
        "source_kind": run["source_kind"],
        "columns": json.loads(run["source_columns"]),
        "features": list(
            dict.fromkeys(row["feature"] for row in rows_of(connection, "scaling", run_id))
        ),
        "rows": sum(row["rows"] for row in totals),
        "amount": sum(amounts) if amounts and is_one_currency else None,
        "customers": sum(market["customers"] for market in runs),
        **{name: None if has_markets else run[name] for name in _OF_MARKET},
        "markets": [_market(market) for market in runs if has_markets],
        **{name: rows_of(connection, name, run_id) for name in _TABLES},
        "horizon": json.loads(run["settings"]).get("horizon", 0),
        "changed_options": run["changed_options"],
        "proposals": [row for row in rows_of(connection, "proposals", run_id) if row["is_open"]],
        "inherited_from": None,
        "inherited": {},
        "drift": [row for row in rows_of(connection, "drift", run_id) if row["drifted"]],
    }


def with_inherited(summary: Summary, inheritance: Inheritance) -> Summary:
    if not inheritance.options:
        return summary
    return summary | {"inherited_from": inheritance.run_id, "inherited": dict(inheritance.options)}


def _market(run: Row) -> Row:
    return {name: run[name] for name in ("market", "customers", "problem", *_OF_MARKET)}
