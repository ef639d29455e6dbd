"""Stored models: reading them back, and scoring customers with them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import date
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.errors import InputError
from segmentry.lineage.drift import Baseline
from segmentry.lineage.history import LastingSegments, StoredModel
from segmentry.lineage.proposals import Proposal
from segmentry.model.model import Ids, Model
from segmentry.model.scaling import FeatureScale, Floats, Scaling
from segmentry.profiles.population import Identity
from segmentry.settings.run import Settings, stored_settings
from segmentry.sql import Row
from segmentry.store.database import current_run_id, fetch, rows_of


@dataclass(frozen=True)
class Scorer:
    """The current run's models, one a market."""

    models: dict[str | None, Model]
    names: dict[int, str]
    """Each segment's name, by id."""
    settings: Settings
    as_of: date | None
    source_kind: str

    @property
    def features(self) -> tuple[str, ...]:
        return next(iter(self.models.values())).scaling.features

    def predict(self, customers: Any) -> Ids:
        """The segment id of each customer: 0 for one who cannot be clustered.

        `customers` is a pandas, Polars or Arrow table or a dict with a column for each feature, in
        real units, and with --per one named `market`. Without --per it may be a 2-D array.
        """
        values = self._values(customers)
        if None in self.models:
            return self.models[None].predict(values)
        markets = np.asarray(_column(customers, "market", self.settings.per or "")).astype(str)
        segment_ids = np.zeros(len(values), dtype=np.int32)
        for market, model in self.models.items():
            rows = markets == market
            segment_ids[rows] = model.predict(values[rows])
        return segment_ids

    def _values(self, customers: Any) -> Floats:
        if not isinstance(customers, np.ndarray | list):
            customers = np.column_stack([_column(customers, name) for name in self.features])
        try:
            return np.asarray(customers, dtype=np.float64).reshape(
                len(customers), len(self.features)
            )
        except (TypeError, ValueError):
            raise InputError(
                f"Each customer needs a number for: {', '.join(self.features)}."
            ) from None


def current_scorer(connection: Connection) -> Scorer:
    run_id = current_run_id(connection)
    run = rows_of(connection, "runs", run_id)[0]
    return Scorer(
        {market: stored.model for market, stored in models_of(connection, run_id).items()},
        {row["segment_id"]: row["name"] for row in rows_of(connection, "segments", run_id)},
        stored_settings(run["settings"]),
        run["as_of"],
        run["source_kind"],
    )


def models_in_use(connection: Connection) -> dict[str | None, StoredModel]:
    """The latest model of each market in the current lineage."""
    holders = fetch(connection, sql.load("store/model_runs"))
    runs = {run_id: models_of(connection, run_id) for run_id in {row["run_id"] for row in holders}}
    return {row["market"]: runs[row["run_id"]][row["market"]] for row in holders}


def models_of(connection: Connection, run_id: int) -> dict[str | None, StoredModel]:
    """The model that a run used in each market that it segmented."""
    names = ("scaling", "centers", "drift_baselines", "segments", "proposals")
    tables = [rows_of(connection, name, run_id) for name in names]
    tables.append(fetch(connection, sql.load("store/colours")))
    tables.append(fetch(connection, sql.load("store/models_with_opinions")))
    return {
        run["market"]: _stored_model(
            run, *([row for row in rows if row["market"] == run["market"]] for rows in tables)
        )
        for run in rows_of(connection, "runs", run_id)
        if run["k"] is not None
    }


def _stored_model(
    run: Row,
    scales: list[Row],
    centers: list[Row],
    baselines: list[Row],
    segments: list[Row],
    proposals: list[Row],
    colours: list[Row],
    with_opinions: list[Row],
) -> StoredModel:
    scaling = Scaling(
        tuple(FeatureScale(**_only(row, FeatureScale)) for row in scales), scales[0]["unit_length"]
    )
    ids = np.array([row["segment_id"] for row in centers], dtype=np.int32)
    return StoredModel(
        model=Model(scaling, ids, np.array([row["center"] for row in centers])),
        model_run_id=run["model_run_id"],
        baseline=Baseline(**_only(baselines[0], Baseline)),
        segments=LastingSegments(
            identities={
                row["segment_id"]: Identity(row["name"], row["action"], row["is_renamed"])
                for row in segments
            },
            stability={row["segment_id"]: row["stability"] for row in segments},
            colours={row["segment_id"]: row["colour"] for row in colours},
        ),
        proposals=[Proposal(**_only(row, Proposal)) for row in proposals],
        has_opinions=any(row["model_run_id"] == run["model_run_id"] for row in with_opinions),
        settings=stored_settings(run["settings"]),
    )


def _only(row: Row, record: type) -> Row:
    return {field.name: row[field.name] for field in fields(record)}


def _column(customers: Any, *names: str) -> Any:
    present: Iterable[str] = getattr(customers, "column_names", None) or list(
        getattr(customers, "columns", customers)
    )
    spellings = {str(name).casefold(): name for name in present}
    for name in names:
        if name.casefold() in spellings:
            return np.asarray(customers[spellings[name.casefold()]])
    raise InputError(f'The customers have no column "{names[0]}", which the model needs.')
