"""The steps that give a market its model: scaling, fitting or following, and numbering."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from segmentry.cluster.fit import Fit
from segmentry.lineage.drift import Drift, loss_worth_a_redraw, measure_drift
from segmentry.lineage.history import History, Plan, PlannedModel, StoredModel
from segmentry.lineage.matching import ABSENT, Match, assign_ids, match_segments, without_strays
from segmentry.lineage.proposals import Proposal, redraw_proposal
from segmentry.lineage.redrawing import outgrown, regrown, ruled_out
from segmentry.model.fitting import FreshFit, fit_afresh, scale_customers
from segmentry.model.following import ModelFit, fit_of, keep_or_follow
from segmentry.model.markets import Market
from segmentry.model.model import Ids, Model, cluster_means
from segmentry.model.scaling import Floats
from segmentry.settings.run import Settings
from segmentry.stages.markets import (
    FitSummary,
    FittedMarket,
    ModelChange,
    RecalledMarket,
    ScaledMarket,
)
from segmentry.stages.tables import choice_tables


def recall_market(market: Market, history: History, plan: Plan | None = None) -> RecalledMarket:
    previous, planned = history.previous.get(market.name), (plan or {}).get(market.name)
    stored = history.models.get(market.name)
    if planned:  # A backfill's runs follow one another, whatever the current run is.
        stored = previous.stored if previous else None
    return RecalledMarket(
        market,
        stored,
        previous,
        planned,
        run_id=history.run_id,
        is_backdated=history.is_backdated,
        has_advanced=history.has_advanced,
        invocation=history.invocation,
    )


def scale_features(recalled: RecalledMarket, settings: Settings) -> ScaledMarket:
    market, stored, in_use = recalled.market, recalled.stored, recalled.planned or recalled.stored
    market.require_customers()
    like = in_use.model.scaling if in_use else None
    features = like.features if like else market.features
    if stored and not recalled.planned and stored.settings.scale != settings.scale:
        like = None
    return ScaledMarket(market, recalled, scale_customers(market, features, settings, like))


def fit_model(stage: ScaledMarket, settings: Settings) -> FittedMarket:
    """Every run fits afresh. A later one does so to see how the stored model compares."""
    recalled, today = stage.recalled, stage.customers
    stored, in_use = recalled.stored, recalled.planned or recalled.stored
    best = fit_afresh(today, settings, in_use.model.k if in_use else None)
    if recalled.planned:
        return _as_planned(stage, recalled.planned, best.at(recalled.planned.model.k))
    if stored is None:
        return _drawn(stage, best, best.fit, "fitted")

    same_k, stored_fit = best.at(stored.model.k), fit_of(stored.model, today)
    drift = _drift(stage, stored, stored_fit, same_k)
    asked = ruled_out(stored, settings)
    may_change = settings.refit != "never" and not recalled.is_backdated
    better = outgrown(stored, stored_fit.labels, best, same_k) if may_change and not asked else None
    if asked or (may_change and settings.refit == "always"):
        fresh = best if asked or better else same_k
        fit = best.fit if asked or better else regrown(stored.model, today, same_k)
        why = asked or better or "--refit always was given."
        return replace(_drawn(stage, fresh, fit, "redrawn", why), drift=drift)

    now = stored_fit
    # A step would drag a centre from its members towards a group that needs one of its own.
    has_new_group = bool(better) and best.choice.k > stored.model.k
    if may_change and recalled.has_advanced and not has_new_group:
        now = keep_or_follow(stored_fit, today, same_k.fit.wcss, _audiences(stage))
    if now is stored_fit:
        fitted = _continued(stage, now, same_k, "kept")
    else:
        was = stored_fit.loss(same_k.fit.wcss)
        why = f"The stored model's WCSS was {was:.1%} above a fresh fit's."
        fitted = _continued(stage, now, same_k, "followed", why)
    loss, proposal = now.loss(same_k.fit.wcss), None
    if better:
        proposal = _proposal(stage, now, best.fit, better)
    elif may_change and loss > loss_worth_a_redraw(stored.model.k, len(today.values)):
        why = f"The model's WCSS is {loss:.0%} above a fresh fit's."
        proposal = _proposal(stage, now, regrown(now.model, today, same_k), why)
    return replace(fitted, drift=drift, proposal=proposal)


def number_segments(markets: Sequence[FittedMarket], last_segment_id: int) -> list[FittedMarket]:
    """Give the segments that inherit no id the next unused ones. No two markets share an id."""
    unused_ids = count(last_segment_id + 1)
    return [_numbered(fitted, unused_ids) for fitted in markets]


def _numbered(fitted: FittedMarket, unused_ids: Iterator[int]) -> FittedMarket:
    ids = assign_ids(fitted.match.inherited, unused_ids)
    order = np.argsort(ids)
    model = Model(fitted.model.scaling, ids[order], fitted.model.centers[order])
    return replace(fitted, model=model, match=replace(fitted.match, inherited=ids.tolist()))


def _drawn(
    stage: ScaledMarket, fresh: FreshFit, fit: Fit, change: ModelChange, why: str | None = None
) -> FittedMarket:
    """New segments, the most valuable first, each with the id of the old one that it carries on."""
    today, stored, k = stage.customers, stage.recalled.stored, fresh.choice.k
    order = np.argsort(-cluster_means(_worth(stage), fit.labels, k)[:, 0], kind="stable")
    model = Model(today.scaling, np.arange(k, dtype=np.int32), fit.centers[order])
    match = Match([None] * k, [])
    if stored:
        labels = np.argsort(order).astype(np.int32)[fit.labels]
        match = _match(stage, stored, _last_run(stage), labels, k)
    summary = _summary(fresh, k, fit.wcss, change, why)
    return FittedMarket(stage.market, stage.recalled, model, match, summary, choice_tables(fresh))


def _continued(
    stage: ScaledMarket,
    stored_fit: ModelFit,
    same_k: FreshFit,
    change: ModelChange,
    why: str | None = None,
) -> FittedMarket:
    """The same segments as before, under the same model or one a step further on."""
    model = stored_fit.model
    summary = _summary(same_k, model.k, stored_fit.wcss, change, why)
    match = Match(model.segment_ids.tolist(), [])
    return FittedMarket(stage.market, stage.recalled, model, match, summary, choice_tables(same_k))


def _as_planned(stage: ScaledMarket, planned: PlannedModel, same_k: FreshFit) -> FittedMarket:
    stored, stored_fit = stage.recalled.stored, fit_of(planned.model, stage.customers)
    if stored is None:
        return _continued(stage, stored_fit, same_k, "fitted")
    if planned.model.is_same_as(stored.model):
        fitted = _continued(stage, stored_fit, same_k, "kept")
    else:
        has_same_ids = np.array_equal(stored.model.segment_ids, planned.model.segment_ids)
        why = "The backfill traced the segments of its last day back to this one."
        fitted = _continued(
            stage, stored_fit, same_k, "followed" if has_same_ids else "redrawn", why
        )
    if stored.model.scaling.features != planned.model.scaling.features:
        return fitted
    before = fit_of(stored.model, stage.customers)
    return replace(fitted, drift=_drift(stage, stored, before, same_k))


def _summary(
    fresh: FreshFit, k: int, wcss: float, change: ModelChange, why: str | None
) -> FitSummary:
    return FitSummary(
        k=k,
        verdict=fresh.choice.verdict,
        reason=fresh.choice.grounds,
        runner_up=fresh.choice.runner_up,
        wcss=wcss,
        fresh_wcss=fresh.fit.wcss,
        stop_reason=fresh.fit.stop_reason,
        iterations=fresh.fit.n_iter,
        model_change=change,
        refit_reason=why,
    )


def _drift(
    stage: ScaledMarket, stored: StoredModel, stored_fit: ModelFit, same_k: FreshFit
) -> list[Drift]:
    values, loss = stage.customers.values, stored_fit.loss(same_k.fit.wcss)
    return measure_drift(stored.model, stored.baseline, values, stored.model.place(values), loss)


def _proposal(stage: ScaledMarket, now: ModelFit, fit: Fit, why: str) -> Proposal:
    """What `--refit always` would do next."""
    assert stage.recalled.stored
    ids, identities = now.model.segment_ids, stage.recalled.stored.segments.identities
    in_use, labels = ids[now.labels], np.asarray(fit.labels, dtype=np.int32)
    match = _match(stage, stage.recalled.stored, in_use, labels, len(fit.centers))
    names = {segment_id: own.name for segment_id, own in identities.items()}
    return redraw_proposal(why, match, in_use, labels, names, stage.recalled.invocation)


def _match(stage: ScaledMarket, stored: StoredModel, last_run: Ids, labels: Ids, k: int) -> Match:
    ids, placed = stored.model.segment_ids, stored.model.place(stage.customers.values)
    by_old_model, last_run = (
        without_strays(view, placed.distance, stored.baseline.radius)
        for view in (ids[placed.labels], last_run)
    )
    return match_segments(ids, by_old_model, last_run, labels, k)


def _audiences(stage: ScaledMarket) -> list[Floats]:
    """A step is bounded among all customers, and among those whom the run before had."""
    values = stage.customers.values
    return [values, values[_last_run(stage) != ABSENT]]


def _worth(stage: ScaledMarket) -> Floats:
    """The column that new segments are numbered by: spending, or else the first feature."""
    spending = stage.market.roster["spending"]
    if spending.null_count == len(spending):
        return stage.customers.matrix[:, :1]
    return np.asarray(spending.fill_null(0.0))[stage.market.clustered, None]


def _last_run(stage: ScaledMarket) -> Ids:
    clustered, previous = stage.market.clustered, stage.recalled.previous
    if previous is None:
        return np.full(np.count_nonzero(clustered), ABSENT, dtype=np.int32)
    return previous.segment_ids[clustered]
