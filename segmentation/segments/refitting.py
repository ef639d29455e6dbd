"""Whether a stored model stays in use, and what replaces it if not."""

from dataclasses import dataclass

import numpy as np

from segmentry.cluster.fit import Fit, Trace
from segmentry.cluster.nearest import wcss_of
from segmentry.cluster.prepared import Prepared, prepare
from segmentry.cluster.search import settle, trace
from segmentry.cluster.variants import fit_variant
from segmentry.segments.drift import LOSS_OF_FIT, Drift, measure_drift
from segmentry.segments.history import StoredModel
from segmentry.segments.model import Placement
from segmentry.segments.scaling import Floats, Scaling
from segmentry.selection.choice import Choice, choose_k
from segmentry.settings.run import Settings, flag

# A refit grows from the old centres if that costs no more WCSS than this over the best fresh fit.
# Spending data has many nearly equal optima, and a jump between them would move customers for
# no gain.
CONTINUITY = 0.02

_MODEL_OPTIONS = ("scale", "weights", "algorithm", "missing", "window_days")


@dataclass(frozen=True)
class Scaled:
    """Today's clustered customers, in real units and under a scaling fitted to them."""

    values: Floats
    scaling: Scaling
    matrix: Floats


@dataclass(frozen=True)
class Decision:
    """The centres to use and the evidence for them."""

    adopted: Fit | None
    """In today's scaling, or None if the stored model stays."""
    refit_reason: str | None
    wcss: float
    """In today's scaling, whichever model is used, so that it compares with the fresh fit's."""
    choice: Choice
    fresh: Fit
    trace: Trace
    drift: list[Drift]
    by_stored_model: Placement | None


def decide(
    scaled: Scaled, stored: StoredModel | None, settings: Settings, *, may_refit: bool
) -> Decision:
    """Choose K and fit afresh, then weigh that against the stored model."""
    points = prepare(scaled.matrix)
    choice = choose_k(
        points,
        k=settings.k,
        k_min=settings.k_min,
        k_max=settings.k_max,
        min_share=settings.min_share,
        n_init=settings.restarts,
        time_limit=settings.time_limit,
        random_state=settings.seed,
    )

    def decision(choice: Choice, fresh: Fit, adopted: Fit | None, why: str | None) -> Decision:
        wcss = adopted.wcss if adopted else stored_wcss
        replay = trace(points, choice.k, random_state=settings.seed)
        return Decision(adopted, why, wcss, choice, fresh, replay, drift, placed)

    drift: list[Drift] = []
    placed: Placement | None = None
    if stored is None:
        fresh = _fit(points, choice, settings)
        return decision(choice, fresh, fresh, None)

    model = stored.model
    placed = model.place(scaled.values)
    carried = scaled.scaling.carried_from(model.scaling, model.centers)
    stored_wcss = wcss_of(scaled.matrix, np.ones(len(scaled.matrix)), carried, placed.labels)
    same_k = choice if choice.k == model.k else choice.at(min(model.k, points.distinct))
    fresh = _fit(points, same_k, settings)
    loss = stored_wcss / fresh.wcss - 1 if fresh.wcss else float(stored_wcss > 1e-12)
    drift = measure_drift(model, stored.baseline, scaled.values, placed, loss)

    why = _asked_for_another(stored, settings)
    if not why and may_refit and settings.refit != "never":
        why = _withered(stored, placed, settings.min_share)
        if not why and settings.k is None and choice.k != model.k:
            is_better = choice.clearly_better_than(same_k.k)
            why = f"The evidence for K={choice.k} is clearly better." if is_better else None
    if why:
        fresh = fresh if choice.k == same_k.k else _fit(points, choice, settings)
        return decision(choice, fresh, fresh, why)

    if may_refit and settings.refit != "never" and loss > LOSS_OF_FIT:
        why = f"The stored model's WCSS was {loss:.1%} above a fresh fit's."
    elif settings.refit == "always":
        why = "--refit always was given."
    else:
        return decision(same_k, fresh, None, None)
    if settings.algorithm == "kmeans" and same_k.k == model.k:
        grown = settle(points, carried, time_limit=settings.time_limit)
        if grown.wcss <= (1 + CONTINUITY) * fresh.wcss:
            return decision(same_k, fresh, grown, why)
    return decision(same_k, fresh, fresh, why)


def keeps_scaling(stored: StoredModel, settings: Settings) -> bool:
    return bool(stored.settings["scale"] == settings.scale)


def _fit(points: Prepared, choice: Choice, settings: Settings) -> Fit:
    if settings.algorithm == "kmeans":
        return choice.fit
    return fit_variant(
        settings.algorithm,
        points,
        choice.k,
        random_state=settings.seed,
        n_init=settings.restarts,
        time_limit=settings.time_limit,
    )


def _asked_for_another(stored: StoredModel, settings: Settings) -> str | None:
    """Options that the stored model cannot honour, whatever --refit says."""
    k, given = stored.model.k, settings.model_fields_set
    if settings.k not in (None, k):
        return f"--k {settings.k} differs from the stored model's K={k}."
    is_outside = ("k_min" in given and k < settings.k_min) or (
        "k_max" in given and k > settings.k_max
    )
    if settings.k is None and is_outside:
        return f"The stored model's K={k} is outside --k-min and --k-max."
    changed = [o for o in _MODEL_OPTIONS if getattr(settings, o) != stored.settings[o]]
    return f"{' and '.join(map(flag, changed))} changed." if changed else None


def _withered(stored: StoredModel, placed: Placement, min_share: float) -> str | None:
    shares = np.bincount(placed.labels, minlength=stored.model.k) / len(placed.labels)
    segments = zip(stored.model.segment_ids, shares, stored.baseline.segment_shares, strict=True)
    for segment_id, share, was in segments:
        if share <= min_share and share < was / 2:
            return f"Segment {segment_id} has withered from {was:.1%} to {share:.1%} of customers."
    return None
