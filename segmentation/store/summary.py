"""A stored run in brief, as values that JSON can hold."""

import json
from typing import NotRequired, TypedDict, cast

from duckdb import DuckDBPyConnection as Connection

from segmentry.settings.inheritance import Inheritance
from segmentry.sql import Row
from segmentry.store.database import rows_of


class ModelSummary(TypedDict):
    """K, its evidence and what became of the model: columns of `runs`."""

    k: int | None
    verdict: str | None
    reason: str | None
    runner_up: int | None
    wcss: float | None
    stop_reason: str | None
    model_run_id: int | None
    model_change: str | None
    refit_reason: str | None


class MarketSummary(ModelSummary):
    market: str
    customers: int
    problem: str | None


class RunRows(TypedDict):
    """The run's rows of the table of each name."""

    segments: list[Row]
    excluded: list[Row]
    statuses: list[Row]
    currencies: list[Row]
    notices: list[Row]
    segment_changes: list[Row]
    migrations: list[Row]
    forecasts: list[Row]
    segment_forecasts: list[Row]


class Summary(ModelSummary, RunRows):
    """What `segmentry run --json` prints, and the flows return."""

    run_id: int
    is_new: bool
    is_current: bool
    as_of: str | None
    previous_run_id: int | None
    source: str
    source_kind: str
    has_joins: bool
    columns: dict[str, str]
    features: list[str]
    rows: int
    amount: float | None
    customers: int
    markets: list[MarketSummary]
    horizon: int
    changed_options: str | None
    proposals: list[Row]
    inherited_from: int | None
    inherited: dict[str, object]
    drift: list[Row]
    database: NotRequired[str]
    report: NotRequired[str]
    run_ids: NotRequired[list[int]]
    """After a backfill."""


def summarise(connection: Connection, run_id: int, *, is_new: bool) -> Summary:
    """With --per, K and its evidence are null at the top and given for each of `markets`."""
    runs = rows_of(connection, "runs", run_id)
    run, totals = runs[0], rows_of(connection, "totals", run_id)
    has_markets = run["market"] is not None
    amounts = [row["amount"] for row in totals if row["amount"] is not None]
    settings = json.loads(run["settings"])
    is_one_currency = settings["per"] is None
    tables = {name: rows_of(connection, name, run_id) for name in RunRows.__annotations__}
    return {
        "run_id": run_id,
        "is_new": is_new,
        "is_current": run["is_current"],
        "as_of": run["as_of"] and run["as_of"].isoformat(),
        "previous_run_id": run["previous_run_id"],
        "source": run["source"],
        "source_kind": run["source_kind"],
        "has_joins": bool(settings.get("join")),
        "columns": json.loads(run["source_columns"]),
        "features": list(
            dict.fromkeys(row["feature"] for row in rows_of(connection, "scaling", run_id))
        ),
        "rows": sum(row["rows"] for row in totals),
        "amount": sum(amounts) if amounts and is_one_currency else None,
        "customers": sum(market["customers"] for market in runs),
        **_model({} if has_markets else run),
        "markets": [_market(market) for market in runs if has_markets],
        **cast(RunRows, tables),  # type: ignore[typeddict-item]
        "horizon": settings.get("horizon", 0),
        "changed_options": run["changed_options"],
        "proposals": [row for row in rows_of(connection, "proposals", run_id) if row["is_open"]],
        "inherited_from": None,
        "inherited": {},
        "drift": [row for row in rows_of(connection, "drift", run_id) if row["drifted"]],
    }


def models_in(summary: Summary) -> dict[str | None, ModelSummary]:
    """By market, or under None without --per. A market that was not segmented is left out."""
    if not summary["markets"]:
        return {None: summary}
    return {part["market"]: part for part in summary["markets"] if not part["problem"]}


def with_inherited(summary: Summary, inheritance: Inheritance) -> Summary:
    if not inheritance.options:
        return summary
    return summary | {"inherited_from": inheritance.run_id, "inherited": dict(inheritance.options)}


def _model(run: Row) -> ModelSummary:
    return cast(ModelSummary, {name: run.get(name) for name in ModelSummary.__annotations__})


def _market(run: Row) -> MarketSummary:
    return {
        "market": run["market"],
        "customers": run["customers"],
        "problem": run["problem"],
        **_model(run),
    }
