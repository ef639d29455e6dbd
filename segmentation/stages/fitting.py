"""One market's way from customers to segments. Each stage hands the next a frozen record."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from segmentry.lineage.drift import Baseline, Drift
from segmentry.lineage.history import ABSENT, PreviousRun, StoredModel
from segmentry.lineage.matching import Match, assign_ids, match_segments
from segmentry.lineage.refitting import Scaled, decide, keeps_scaling
from segmentry.model.markets import Market
from segmentry.model.model import Ids, Model, cluster_means
from segmentry.model.scaling import Floats, fit_scaling
from segmentry.settings.run import Settings
from segmentry.sql import Row
from segmentry.stages.tables import Tables, choice_tables


@dataclass(frozen=True)
class Case:
    """A market, and what is remembered of it."""

    market: Market
    stored: StoredModel | None
    previous: PreviousRun | None
    is_backdated: bool


@dataclass(frozen=True)
class Fitted:
    """The model for a market. A new one has provisional ids until it is numbered."""

    model: Model
    baseline: Baseline | None
    """The stored model's, or None if the model is new."""
    match: Match
    run: Row
    """This stage's columns of `runs`."""
    drift: list[Drift]
    tables: Tables

    @property
    def is_new(self) -> bool:
        return self.baseline is None


def scale_features(case: Case, settings: Settings) -> Scaled:
    market, stored = case.market, case.stored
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
    return Scaled(values, scaling, scaling.transform(values))


def fit_model(case: Case, scaled: Scaled, settings: Settings) -> Fitted:
    decision = decide(scaled, case.stored, settings, may_refit=not case.is_backdated)
    choice, fresh, stored = decision.choice, decision.fresh, case.stored
    run = {
        "k": choice.k,
        "verdict": choice.verdict,
        "reason": choice.reason,
        "runner_up": choice.runner_up,
        "wcss": decision.wcss,
        "fresh_wcss": fresh.wcss,
        "stop_reason": fresh.stop_reason,
        "iterations": fresh.n_iter,
        "refit_reason": decision.refit_reason,
    }
    evidence = decision.drift, choice_tables(choice, fresh, decision.trace)
    if decision.adopted is None:
        assert stored
        match = Match(stored.model.segment_ids.tolist(), [])
        run["reason"] = f"In a fresh fit: {choice.reason}"  # Its stability is not the stored one.
        return Fitted(stored.model, stored.baseline, match, run, *evidence)

    model = Model(scaled.scaling, np.arange(choice.k, dtype=np.int32), decision.adopted.centers)
    labels = decision.adopted.labels
    worth = cluster_means(_worth(case.market, scaled), labels, model.k)[:, 0]
    order = np.argsort(-worth, kind="stable")
    match = Match([None] * model.k, [])
    if stored and decision.by_stored_model:
        old_ids = stored.model.segment_ids
        by_old_model = old_ids[decision.by_stored_model.labels]
        labels = np.argsort(order).astype(np.int32)[labels]
        match = match_segments(old_ids, by_old_model, _last_run(case), labels, model.k)
    return Fitted(replace(model, centers=model.centers[order]), None, match, run, *evidence)


def number_segments(fitted: Fitted, unused_ids: Iterator[int]) -> Fitted:
    """Give the segments that inherit no id the next unused ones."""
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


def _worth(market: Market, scaled: Scaled) -> Floats:
    """The column that new segments are numbered by: spending, or else the first feature."""
    spending = market.roster["spending"]
    if spending.null_count == len(spending):
        return scaled.matrix[:, :1]
    return np.asarray(spending.fill_null(0.0))[market.clustered, None]


def _last_run(case: Case) -> Ids:
    clustered = case.market.clustered
    if case.previous is None:
        return np.full(np.count_nonzero(clustered), ABSENT, dtype=np.int32)
    return case.previous.segment_ids[clustered]
