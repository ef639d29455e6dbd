"""A backfill's models: those of its last day, and from them those of each day before."""

from dataclasses import dataclass, replace

from segmentry.lineage.history import LastingSegments, PlannedModel
from segmentry.model.fitting import fresh_wcss, scale_customers
from segmentry.model.following import fit_of, keep_or_follow
from segmentry.model.scaling import Floats
from segmentry.profiles.population import Identity
from segmentry.settings.run import Settings
from segmentry.stages.markets import DescribedMarket, FittedMarket, MarketStage


@dataclass(frozen=True)
class PlannedMarket(MarketStage):
    planned: PlannedModel
    later: list[Floats]
    """Its customers on the backfill's next day, if it has any. The step between moves those."""


def plan_of(fitted: FittedMarket, described: DescribedMarket) -> PlannedModel:
    """The model and segments that a run would store."""
    rows = {row["segment_id"]: row for row in described.tables["segments"]}
    segments = LastingSegments(
        identities={i: Identity(r["name"], r["action"], r["is_renamed"]) for i, r in rows.items()},
        stability={i: row["stability"] for i, row in rows.items()},
        colours={i: row["colour"] for i, row in rows.items() if i},
    )
    return PlannedModel(fitted.model, segments)


def follow_back(stage: PlannedMarket, settings: Settings) -> PlannedMarket:
    """Keep the later day's model for this day, or take a step from it, as a schedule would."""
    market, model = stage.market, stage.planned.model
    if settings.refit == "never":
        return stage
    today = scale_customers(market, model.scaling.features, settings, model.scaling)
    wcss = fresh_wcss(today, model.k, settings)
    stored_fit = keep_or_follow(fit_of(model, today), today, wcss, [today.values, *stage.later])
    return replace(stage, planned=replace(stage.planned, model=stored_fit.model))
