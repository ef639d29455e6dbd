"""Whether a stored model stays in use, and what replaces it if not."""

from dataclasses import dataclass, replace

import numpy as np

from segmentry.cluster.fit import Fit, Trace
from segmentry.cluster.nearest import wcss_of
from segmentry.cluster.prepared import Prepared, prepare
from segmentry.cluster.search import settle, trace
from segmentry.cluster.variants import fit_variant
from segmentry.lineage.drift import LOSS_OF_FIT, Drift, measure_drift
from segmentry.lineage.history import StoredModel
from segmentry.model.fitting import ScaledCustomers
from segmentry.model.model import Placement
from segmentry.selection.choice import Choice, choose_k
from segmentry.settings.run import Settings, flag

# A refit grows from the old centres if that costs no more WCSS than this over the best fresh fit.
# Spending data has many nearly equal optima, and a jump between them would move customers for
# no gain.
CONTINUITY = 0.02

_MODEL_OPTIONS = ("scale", "weights", "algorithm", "missing", "window_days")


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
    scaled: ScaledCustomers, stored: StoredModel | None, settings: Settings, *, may_refit: bool
) -> Decision:
    """Choose K and fit afresh, then weigh that against the stored model."""
    points = prepare(scaled.matrix)
    # A K that the user once chose stays a candidate, unless the range is given again.
    k_max = settings.k_max
    if stored and "k_max" not in settings.model_fields_set:
        k_max = max(k_max, stored.model.k)
    choice = choose_k(
        points,
        k=settings.k,
        k_min=settings.k_min,
        k_max=k_max,
        min_share=settings.min_share,
        n_init=settings.restarts,
        time_limit=settings.time_limit,
        random_state=settings.seed,
    )
    if stored is None:
        return _afresh(points, choice, settings)

    model = stored.model
    placed = model.place(scaled.values)
    carried = scaled.scaling.carried_from(model.scaling, model.centers)
    wcss = wcss_of(scaled.matrix, np.ones(len(scaled.matrix)), carried, placed.labels)
    same_k = choice if choice.k == model.k else choice.at(min(model.k, points.distinct))
    new = _afresh(points, same_k, settings)
    loss = wcss / new.wcss - 1 if new.wcss else float(wcss > 1e-12)
    may_refit = may_refit and settings.refit != "never"

    why = _asked_for_another(stored, settings)
    if not why and may_refit:
        why = _withered(stored, placed, settings.min_share) or _better_k(choice, same_k, settings)
    if why:
        new = new if choice.k == same_k.k else _afresh(points, choice, settings)
    elif why := _worn_out(loss if may_refit else 0, settings):
        if settings.algorithm == "kmeans" and same_k.k == model.k:
            grown = settle(points, carried, time_limit=settings.time_limit)
            if grown.wcss <= (1 + CONTINUITY) * new.wcss:
                new = replace(new, adopted=grown, wcss=grown.wcss)
    else:
        new = replace(new, adopted=None, wcss=wcss)
    drift = measure_drift(model, stored.baseline, scaled.values, placed, loss)
    return replace(new, refit_reason=why, drift=drift, by_stored_model=placed)


def keeps_scaling(stored: StoredModel, settings: Settings) -> bool:
    return stored.settings.scale == settings.scale


def _afresh(points: Prepared, choice: Choice, settings: Settings) -> Decision:
    """The decision of a first run at this K."""
    fresh = choice.fit
    if settings.algorithm != "kmeans":
        fresh = fit_variant(
            settings.algorithm,
            points,
            choice.k,
            random_state=settings.seed,
            n_init=settings.restarts,
            time_limit=settings.time_limit,
        )
    replay = trace(points, choice.k, random_state=settings.seed)
    return Decision(fresh, None, fresh.wcss, choice, fresh, replay, [], None)


def _better_k(choice: Choice, same_k: Choice, settings: Settings) -> str | None:
    if settings.k is None and choice.clearly_better_than(same_k.k):
        return f"The evidence for K={choice.k} is clearly better."
    return None


def _worn_out(loss: float, settings: Settings) -> str | None:
    """The reasons for a refit that may grow from the old centres."""
    if loss > LOSS_OF_FIT:
        return f"The stored model's WCSS was {loss:.1%} above a fresh fit's."
    return "--refit always was given." if settings.refit == "always" else None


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
    changed = [o for o in _MODEL_OPTIONS if getattr(settings, o) != getattr(stored.settings, o)]
    return f"{' and '.join(map(flag, changed))} changed." if changed else None


def _withered(stored: StoredModel, placed: Placement, min_share: float) -> str | None:
    shares = np.bincount(placed.labels, minlength=stored.model.k) / len(placed.labels)
    segments = zip(stored.model.segment_ids, shares, stored.baseline.segment_shares, strict=True)
    for segment_id, share, was in segments:
        if share <= min_share and share < was / 2:
            return f"Segment {segment_id} has withered from {was:.1%} to {share:.1%} of customers."
    return None
