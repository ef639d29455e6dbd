"""The evidence behind a model, as rows of the tables in sql/tables."""

from dataclasses import asdict

import numpy as np
import pyarrow as pa

from segmentry.lineage.drift import Baseline, Drift
from segmentry.model.fitting import FreshFit
from segmentry.model.model import Model
from segmentry.profiles.population import AssignedMarket
from segmentry.selection.opinions import second_opinions
from segmentry.sql import Row

Tables = dict[str, pa.Table | list[Row]]
"""Rows by table name, less `run_id` and `market`."""


def notice(kind: str, message: str, advice: str | None = None) -> Row:
    return {"kind": kind, "message": message, "advice": advice}


def choice_tables(fresh: FreshFit) -> Tables:
    choice, trace = fresh.choice, fresh.replay()
    steps = enumerate(zip(trace.wcss.tolist(), trace.centers.tolist(), strict=True))
    restarts = enumerate(np.asarray(fresh.fit.restart_wcss).tolist(), start=1)
    figures = {
        name: pa.array(own, mask=own == "" if own.dtype.kind == "U" else np.isnan(own))
        for name, own in choice.columns.items()
    }
    return {
        "k_selection": pa.table(figures),
        "k_picks": [{"method": method, "k": k} for method, k in choice.picks.items()],
        "fit_iterations": [{"iteration": i, "wcss": w, "centers": c} for i, (w, c) in steps],
        "fit_restarts": [{"restart": i, "wcss": wcss} for i, wcss in restarts],
    }


def model_tables(model: Model, baseline: Baseline, drift: list[Drift]) -> Tables:
    centers = zip(model.segment_ids.tolist(), model.centers.tolist(), strict=True)
    return {
        "scaling": [
            {"position": j, **asdict(scale), "unit_length": model.scaling.unit_length}
            for j, scale in enumerate(model.scaling.scales)
        ],
        "centers": [{"segment_id": id_, "center": center} for id_, center in centers],
        "drift_baselines": [asdict(baseline)],
        "drift": [{**asdict(measure), "drifted": bool(measure.drifted)} for measure in drift],
    }


def opinion_tables(population: AssignedMarket, *, every: bool, seed: int) -> Tables:
    rows = np.flatnonzero(population.segment_ids)[population.sample]
    ids = population.ids.take(rows).to_pylist()
    opinions = second_opinions(
        population.scaled[population.sample],
        population.segment_ids[rows],
        len(population.centers),
        every=every,
        random_state=seed,
    )
    return {
        "second_opinions": [
            {
                "method": o.method,
                "clusters": o.clusters,
                "agreement": o.agreement,
                "customers": len(ids),
            }
            for o in opinions
        ],
        "second_opinion_labels": [
            {"method": opinion.method, "customer_id": id_, "label": label}
            for opinion in opinions
            for id_, label in zip(ids, opinion.labels.tolist(), strict=True)
        ],
    }
