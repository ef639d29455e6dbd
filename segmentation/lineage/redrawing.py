"""Replacing a stored model with new segments: when that is asked for or better, and with what."""

import numpy as np

from segmentry.cluster.fit import Fit
from segmentry.cluster.search import settle
from segmentry.lineage.history import StoredModel
from segmentry.model.fitting import FreshFit, ScaledCustomers
from segmentry.model.model import Ids, Model
from segmentry.settings.run import Settings, flag

# A redraw at the same K grows from the old centres if that costs no more WCSS than this over the
# best fresh fit. Spending data has many nearly equal optima, and a jump between them would move
# customers for no gain.
CONTINUITY = 0.02

_MODEL_OPTIONS = ("scale", "weights", "algorithm", "missing", "window_days")


def ruled_out(stored: StoredModel, settings: Settings) -> str | None:
    """Why the options cannot be met by the stored model, whatever --refit says."""
    k, given = stored.model.k, settings.model_fields_set
    if settings.k not in (None, k):
        return f"--k {settings.k} differs from the stored model's K={k}."
    is_outside = ("k_min" in given and k < settings.k_min) or (
        "k_max" in given and k > settings.k_max
    )
    if settings.k is None and is_outside:
        return f"The stored model's K={k} is outside --k-min and --k-max."
    changed = [o for o in _MODEL_OPTIONS if getattr(settings, o) != getattr(stored.settings, o)]
    features, own, was = stored.model.scaling.features, settings.measures, stored.settings.measures
    if any(own.get(feature) != was.get(feature) for feature in features):
        changed.append("measures")
    return f"{' and '.join(map(flag, changed))} changed." if changed else None


def outgrown(stored: StoredModel, labels: Ids, best: FreshFit, same_k: FreshFit) -> str | None:
    """Why other segments would be clearly better. `labels` are by the stored model."""
    shares = np.bincount(labels, minlength=stored.model.k) / len(labels)
    segments = zip(stored.model.segment_ids, shares, stored.baseline.segment_shares, strict=True)
    for segment_id, share, was in segments:
        if share <= best.settings.min_share and share < was / 2:
            return f"Segment {segment_id} has withered from {was:.1%} to {share:.1%} of customers."
    if best.settings.k is None and best.choice.clearly_better_than(same_k.choice.k):
        return f"The evidence for K={best.choice.k} is clearly better."
    return None


def regrown(model: Model, today: ScaledCustomers, same_k: FreshFit) -> Fit:
    """The best centres at the model's K, as near to its own as they can be."""
    if same_k.settings.algorithm != "kmeans" or same_k.choice.k != model.k:
        return same_k.fit
    carried = today.scaling.carried_from(model.scaling, model.centers)
    grown = settle(same_k.points, carried, time_limit=same_k.settings.time_limit)
    return grown if grown.wcss <= (1 + CONTINUITY) * same_k.fit.wcss else same_k.fit
