"""A market's finished segments: every row that a run stores about them."""

from dataclasses import asdict, replace

import numpy as np
import pyarrow as pa

from segmentry.cluster.threads import together
from segmentry.lineage.drift import Baseline, take_baseline
from segmentry.lineage.matching import assign_colours
from segmentry.lineage.moves import Migration, count_migrations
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
from segmentry.stages.notices import notices_about, proposals_for
from segmentry.stages.tables import Tables, model_tables, opinion_tables

SAMPLE = 1000


def describe_segments(fitted: FittedMarket, settings: Settings) -> DescribedMarket:
    market, model, stored = fitted.market, fitted.model, fitted.recalled.stored
    values = market.matrix(model.scaling.features)
    placed = model.place(values)
    members = member_rows(market, model, placed)
    population = _population(market, model, values, placed, members, settings)
    features, is_kept = model.scaling.features, fitted.summary.model_change == "kept"
    assessment, portrait, opinions, baseline = together(
        lambda: assess(
            placed.scaled,
            model.centers,
            placed.labels,
            names=features,
            algorithm=settings.algorithm,
            remembered=_remembered_stability(fitted),
        ),
        lambda: portray(population, fitted.earlier_segments.identities),
        lambda: _opinions(fitted, population, settings),
        lambda: _baseline(fitted, values, placed),
    )
    segments = _segment_rows(fitted, portrait.tables["segments"].to_pylist(), assessment)
    proposals = proposals_for(fitted, portrait.outgrown)
    migrations = _migrations(fitted, values, population.segment_ids)
    silhouettes = zip(model.segment_ids.tolist(), assessment.silhouette_quantiles, strict=True)
    tables: Tables = {
        **fitted.tables,
        **model_tables(model, baseline, fitted.drift),
        **opinions,
        **portrait.tables,
        "segments": segments,
        "notices": notices_about(fitted, assessment, proposals),
        "proposals": [asdict(own) for own in proposals],
        "silhouettes": [{"segment_id": i, "quantiles": list(q)} for i, q in silhouettes if len(q)],
        "migrations": [asdict(own) for own in migrations],
        "segment_changes": _segment_changes(fitted, migrations),
    }
    kept_model_run_id = stored.model_run_id if stored and is_kept else None
    summary = replace(
        fitted.summary,
        verdict=assessment.verdict(fitted.summary.verdict),
        reason=f"{fitted.summary.reason} {assessment.sentence}".strip(),
    )
    if market.currency:
        tables["currencies"] = [{"currency": market.currency}]
    return DescribedMarket(
        market, members, tables, summary=summary, kept_model_run_id=kept_model_run_id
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
    # With no model today, whoever had a segment has lost it through no act of their own.
    migrations = (
        count_migrations(market, previous, nowhere, previous.segment_ids) if previous else []
    )
    tables: Tables = {"segments": [segment], "migrations": [asdict(own) for own in migrations]}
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
        currency=market.currency,
    )


def _remembered_stability(fitted: FittedMarket) -> Floats | None:
    if fitted.is_drawn:
        return None
    earlier = fitted.earlier_segments.stability
    return np.array([earlier.get(id_) for id_ in fitted.model.segment_ids.tolist()], dtype=float)


def _segment_rows(fitted: FittedMarket, rows: list[Row], assessment: Assessment) -> list[Row]:
    ids, earlier = fitted.model.segment_ids.tolist(), fitted.earlier_segments
    colours = assign_colours(ids, earlier.colours)
    renamed = {i for i, kept in earlier.identities.items() if kept.is_custom}
    stability = dict(zip(ids, map(_known, assessment.stability), strict=True))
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


def _opinions(fitted: FittedMarket, population: AssignedMarket, settings: Settings) -> Tables:
    """The report of a kept model shows those of an earlier run, unless that may be deleted."""
    stored = fitted.recalled.stored
    has_some = stored and stored.has_opinions and fitted.summary.model_change == "kept"
    if has_some and not (settings.all_opinions or settings.keep_runs):
        return {}
    return opinion_tables(population, every=settings.all_opinions, seed=settings.seed)


def _baseline(fitted: FittedMarket, values: Floats, placed: Placement) -> Baseline:
    stored, change = fitted.recalled.stored, fitted.summary.model_change
    if stored and change == "kept":
        return stored.baseline
    baseline = take_baseline(fitted.model, values, placed)
    if stored and change == "followed" and not fitted.recalled.planned:
        return replace(baseline, segment_shares=stored.baseline.segment_shares)
    return baseline


def _migrations(fitted: FittedMarket, values: Floats, segment_ids: Ids) -> list[Migration]:
    market, previous = fitted.market, fitted.recalled.previous
    if previous is None:
        return []
    if previous.under_old_options is not None:
        by_old_model = previous.under_old_options
    elif previous.stored is None:  # Everyone was in segment 0, for want of a model.
        by_old_model = previous.segment_ids
    elif previous.stored.model.is_same_as(fitted.model):
        by_old_model = segment_ids
    else:
        by_old_model = market.spread(previous.stored.model.predict(values), 0)
    return count_migrations(market, previous, segment_ids, by_old_model)


def _segment_changes(fitted: FittedMarket, migrations: list[Migration]) -> list[Row]:
    """The counts are those of `migrations`, so that one move has one count."""
    rows = []
    for link in fitted.match.links:
        old = link.old_id
        new = None if link.new_label is None else fitted.match.inherited[link.new_label]
        customers = sum(
            own.customers
            for own in migrations
            if old in (None, own.from_segment_id) and new in (None, own.to_segment_id)
        )
        rows.append(
            {
                "change": link.change,
                "from_segment_id": old,
                "to_segment_id": new,
                "customers": customers if migrations else link.customers,
            }
        )
    return rows
