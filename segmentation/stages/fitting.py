"""The steps that give a market its model: scaling, fitting and numbering."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from segmentry.lineage.history import ABSENT, History
from segmentry.lineage.matching import Match, assign_ids, match_segments
from segmentry.lineage.redrawing import decide, keeps_scaling
from segmentry.model.fitting import ScaledCustomers
from segmentry.model.markets import Market
from segmentry.model.model import Ids, Model, cluster_means
from segmentry.model.scaling import Floats, fit_scaling
from segmentry.settings.run import Settings
from segmentry.stages.markets import FitSummary, FittedMarket, RecalledMarket, ScaledMarket
from segmentry.stages.tables import choice_tables


def recall_market(market: Market, history: History) -> RecalledMarket:
    stored, previous = history.models.get(market.name), history.previous.get(market.name)
    return RecalledMarket(market, stored, previous, history.is_backdated)


def scale_features(recalled: RecalledMarket, settings: Settings) -> ScaledMarket:
    market, stored = recalled.market, recalled.stored
    market.require_customers()
    features = stored.model.scaling.features if stored else market.features
    values = market.matrix(features)
    scaling = fit_scaling(
        values,
        features,
        method=settings.scale,
        weights=settings.weights,
        meanings=market.meanings,
        fill_missing=settings.missing == "median",
        like=stored.model.scaling if stored and keeps_scaling(stored, settings) else None,
    )
    customers = ScaledCustomers(values, scaling, scaling.transform(values))
    return ScaledMarket(market, recalled, customers)


def fit_model(stage: ScaledMarket, settings: Settings) -> FittedMarket:
    recalled, scaled = stage.recalled, stage.customers
    decision = decide(scaled, recalled.stored, settings, may_refit=not recalled.is_backdated)
    choice, fresh, stored = decision.choice, decision.fresh, recalled.stored
    summary = FitSummary(
        k=choice.k,
        verdict=choice.verdict,
        reason=choice.reason,
        runner_up=choice.runner_up,
        wcss=decision.wcss,
        fresh_wcss=fresh.wcss,
        stop_reason=fresh.stop_reason,
        iterations=fresh.n_iter,
        refit_reason=decision.refit_reason,
    )
    drift, tables = decision.drift, choice_tables(choice, fresh, decision.trace)
    if decision.adopted is None:
        assert stored
        match = Match(stored.model.segment_ids.tolist(), [])
        summary = replace(summary, k=stored.model.k, reason=f"In a fresh fit: {choice.reason}")
        return FittedMarket(
            stage.market, recalled, stored.model, stored.baseline, match, summary, drift, tables
        )

    model = Model(scaled.scaling, np.arange(choice.k, dtype=np.int32), decision.adopted.centers)
    labels = decision.adopted.labels
    worth = cluster_means(_worth(recalled.market, scaled), labels, model.k)[:, 0]
    order = np.argsort(-worth, kind="stable")
    match = Match([None] * model.k, [])
    if stored and decision.by_stored_model:
        old_ids = stored.model.segment_ids
        by_old_model = old_ids[decision.by_stored_model.labels]
        labels = np.argsort(order).astype(np.int32)[labels]
        match = match_segments(old_ids, by_old_model, _last_run(recalled), labels, model.k)
    model = replace(model, centers=model.centers[order])
    return FittedMarket(stage.market, recalled, model, None, match, summary, drift, tables)


def number_segments(markets: Sequence[FittedMarket], last_segment_id: int) -> list[FittedMarket]:
    """Give the segments that inherit no id the next unused ones. No two markets share an id."""
    unused_ids = count(last_segment_id + 1)
    return [_numbered(fitted, unused_ids) for fitted in markets]


def _numbered(fitted: FittedMarket, unused_ids: Iterator[int]) -> FittedMarket:
    ids = assign_ids(fitted.match.inherited, unused_ids)
    changes = [
        {
            "change": link.change,
            "from_segment_id": link.old_id,
            "to_segment_id": None if link.new_label is None else int(ids[link.new_label]),
            "customers": link.customers,
        }
        for link in fitted.match.links
    ]
    order = np.argsort(ids)
    model = Model(fitted.model.scaling, ids[order], fitted.model.centers[order])
    return replace(fitted, model=model, tables=fitted.tables | {"segment_changes": changes})


def _worth(market: Market, scaled: ScaledCustomers) -> Floats:
    """The column that new segments are numbered by: spending, or else the first feature."""
    spending = market.roster["spending"]
    if spending.null_count == len(spending):
        return scaled.matrix[:, :1]
    return np.asarray(spending.fill_null(0.0))[market.clustered, None]


def _last_run(recalled: RecalledMarket) -> Ids:
    clustered = recalled.market.clustered
    if recalled.previous is None:
        return np.full(np.count_nonzero(clustered), ABSENT, dtype=np.int32)
    return recalled.previous.segment_ids[clustered]
