"""A market's finished segments: every row that a run stores about them."""

import numpy as np
import pyarrow as pa

from segmentry.cluster.threads import together
from segmentry.lineage.drift import take_baseline
from segmentry.lineage.matching import assign_colours
from segmentry.lineage.moves import count_migrations
from segmentry.model.markets import Market
from segmentry.model.members import member_rows, unplaced_rows
from segmentry.model.model import Ids, Model, Placement, cluster_means
from segmentry.model.scaling import Floats
from segmentry.profiles.names.naming import UNCLUSTERED
from segmentry.profiles.population import AssignedMarket
from segmentry.profiles.portrait import portray
from segmentry.selection.assess import Assessment, assess
from segmentry.settings.run import Settings
from segmentry.sql import Row
from segmentry.stages.markets import DescribedMarket, FittedMarket, RecalledMarket
from segmentry.stages.notices import notices_about
from segmentry.stages.tables import Tables, model_tables, opinion_tables

SAMPLE = 1000


def describe_segments(fitted: FittedMarket, settings: Settings) -> DescribedMarket:
    market, model, stored = fitted.market, fitted.model, fitted.recalled.stored
    values = market.matrix(model.scaling.features)
    placed = model.place(values)
    members = member_rows(market, model, placed)
    population = _population(market, model, values, placed, members, settings)
    features, is_new = model.scaling.features, fitted.is_new
    assessment, portrait, opinions, baseline = together(
        # A kept model keeps its stability: refits from aged centres would measure their age.
        lambda: assess(
            placed.scaled, model.centers, placed.labels, names=features, stability=is_new
        ),
        lambda: portray(population, stored.identities if stored else {}),
        lambda: opinion_tables(population, every=settings.all_opinions, seed=settings.seed),
        lambda: fitted.baseline or take_baseline(model, values, placed),
    )
    segments = _segment_rows(fitted, portrait.tables["segments"].to_pylist(), assessment)
    notices = notices_about(fitted, segments, assessment)
    silhouettes = zip(model.segment_ids.tolist(), assessment.silhouette_quantiles, strict=True)
    tables: Tables = {
        **fitted.tables,
        **model_tables(model, baseline, fitted.drift),
        **opinions,
        **portrait.tables,
        "segments": segments,
        "notices": notices,
        "silhouettes": [{"segment_id": i, "quantiles": list(q)} for i, q in silhouettes],
        "migrations": _migrations(fitted, values, population.segment_ids),
    }
    kept_model_run_id = stored.model_run_id if stored and not fitted.is_new else None
    return DescribedMarket(
        market, members, tables, summary=fitted.summary, kept_model_run_id=kept_model_run_id
    )


def without_segments(recalled: RecalledMarket, problem: str) -> DescribedMarket:
    """A market that could not be segmented: everyone is in segment 0."""
    market, previous, roster = recalled.market, recalled.previous, recalled.market.roster
    nowhere = np.zeros(len(roster), dtype=np.int32)
    spending = roster["spending"].drop_null().to_numpy()
    segment = {
        "segment_id": 0,
        "name": UNCLUSTERED,
        "description": problem,
        "customers": len(roster),
        "customer_share": 1.0,
        "revenue": float(spending.sum()) if len(spending) else None,
        "revenue_share": 1.0 if spending.sum() > 0 else None,
    }
    tables: Tables = {
        "segments": [segment],
        "migrations": count_migrations(previous, nowhere, nowhere) if previous else [],
    }
    return DescribedMarket(market, unplaced_rows(market), tables, problem=problem)


def _population(
    market: Market,
    model: Model,
    values: Floats,
    placed: Placement,
    members: pa.Table,
    settings: Settings,
) -> AssignedMarket:
    scaling, ids = model.scaling, model.segment_ids.tolist()
    # A direction has no real units, so a unit-length centre is shown as its members' mean.
    centroids = (
        cluster_means(scaling.filled(values), placed.labels, model.k)
        if scaling.unit_length
        else scaling.real_units(model.centers)
    )
    columns = market.values
    for scale in scaling.scales:
        if scale.fill is not None:
            filled = columns[scale.feature].fill_null(scale.fill)
            columns = columns.set_column(
                columns.column_names.index(scale.feature), scale.feature, filled
            )
    spending = market.roster["spending"]
    sample = np.random.default_rng(settings.seed).choice(
        len(values), min(SAMPLE, len(values)), replace=False
    )
    return AssignedMarket(
        ids=market.roster["customer_id"],
        segment_ids=members["segment_id"].to_numpy(),
        reasons=market.roster["reason"],
        spending=None if spending.null_count == len(spending) else spending.to_numpy(),
        distance=market.spread(placed.distance, np.nan),
        is_outlier=members["is_outlier"].to_numpy(),
        values=columns,
        features=scaling.features,
        described_by=market.described_by,
        meanings=market.meanings,
        scaled=placed.scaled,
        centers=dict(zip(ids, model.centers, strict=True)),
        centroids=dict(zip(ids, centroids, strict=True)),
        logged={scale.feature for scale in scaling.scales if scale.log_offset is not None},
        sample=np.sort(sample),
        window_days=settings.window_days,
    )


def _segment_rows(fitted: FittedMarket, rows: list[Row], assessment: Assessment) -> list[Row]:
    ids, stored = fitted.model.segment_ids.tolist(), fitted.recalled.stored
    colours = assign_colours(ids, stored.colours if stored else {})
    renamed = {i for i, kept in stored.identities.items() if kept.is_custom} if stored else set()
    stability = dict(zip(ids, map(_known, assessment.stability), strict=True))
    if stored and not fitted.is_new:
        stability = stored.stability
    silhouette = dict(zip(ids, map(_known, assessment.silhouette), strict=True))
    return [
        row
        | {
            "stability": stability.get(row["segment_id"]),
            "silhouette": silhouette.get(row["segment_id"]),
            "colour": colours.get(row["segment_id"]),
            "is_renamed": row["segment_id"] in renamed,
        }
        for row in rows
    ]


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _migrations(fitted: FittedMarket, values: Floats, segment_ids: Ids) -> list[Row]:
    if fitted.recalled.previous is None:
        return []
    by_old_model, old = segment_ids, fitted.recalled.previous.stored
    is_same = (
        old and fitted.recalled.stored and old.model_run_id == fitted.recalled.stored.model_run_id
    )
    if old and (fitted.is_new or not is_same):
        by_old_model = fitted.market.spread(old.model.predict(values), 0)
    return count_migrations(fitted.recalled.previous, segment_ids, by_old_model)
