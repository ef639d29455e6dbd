"""Moving a stored model towards today's customers, by a step that few of them notice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segmentry.cluster.nearest import nearest, wcss_of
from segmentry.model.fitting import ScaledCustomers
from segmentry.model.model import Ids, Model, cluster_means
from segmentry.model.scaling import FeatureScale, Floats, Scaling

# Losses: how far a model's WCSS lies above a fresh fit's. Up to the first, the model stays exactly
# as it is. If a usual step would leave it beyond the second, it takes a long one.
KEPT_WITHIN, FALLING_BEHIND = 0.03, 0.07
# The share of customers whom a step may put in another segment. The manual gives 3% and 5%, which
# leaves room for the error of the sample that a step is measured on.
USUAL_STEP, LONG_STEP = 0.028, 0.047
# A step that lowers the WCSS by a smaller share is not worth a new model.
LEAST_GAIN = 0.005

_SAMPLE = 100_000
_HALVINGS = 7


@dataclass(frozen=True)
class ModelFit:
    """How a model does on today's customers."""

    model: Model
    labels: Ids
    wcss: float
    """In today's scaling, where it compares with a fresh fit's."""

    def loss(self, fresh_wcss: float) -> float:
        return self.wcss / fresh_wcss - 1 if fresh_wcss else float(self.wcss > 1e-12)


def fit_of(model: Model, today: ScaledCustomers) -> ModelFit:
    centers = today.scaling.carried_from(model.scaling, model.centers)
    labels = _labels(model, today.values)
    return ModelFit(model, labels, wcss_of(today.matrix, np.ones(len(labels)), centers, labels))


def keep_or_follow(
    stored_fit: ModelFit, today: ScaledCustomers, fresh_wcss: float, audiences: Sequence[Floats]
) -> ModelFit:
    """`stored_fit` itself while it fits, and otherwise that of a model one step nearer to today.

    The step aims at today's scaling and the means of today's members. Each of `audiences` is
    (customers, features) in real units, and the step's bound holds among each.
    """
    if stored_fit.loss(fresh_wcss) <= KEPT_WITHIN:
        return stored_fit
    target = _target(stored_fit, today)
    samples = [rows[:: -(-len(rows) // _SAMPLE)] for rows in audiences if len(rows)]
    for bound in (USUAL_STEP, LONG_STEP):
        followed = fit_of(_step(stored_fit.model, target, samples, bound), today)
        if followed.loss(fresh_wcss) <= FALLING_BEHIND:
            break
    return followed if followed.wcss < (1 - LEAST_GAIN) * stored_fit.wcss else stored_fit


def _step(model: Model, target: Model, samples: Sequence[Floats], bound: float) -> Model:
    """The largest part of the way that moves no more than `bound` of each sample, by bisection."""
    before = [_labels(model, rows) for rows in samples]

    def is_allowed(step: Model) -> bool:
        return all(
            np.mean(_labels(step, rows) != labels) <= bound
            for rows, labels in zip(samples, before, strict=True)
        )

    if is_allowed(target):
        return target
    best, part = model, 0.0
    for halving in range(1, _HALVINGS + 1):
        step = _between(model, target, part + 0.5**halving)
        if is_allowed(step):
            best, part = step, part + 0.5**halving
    return best


def _labels(model: Model, values: Floats) -> Ids:
    return np.asarray(nearest(model.scaling.transform(values), model.centers), dtype=np.int32)


def _target(stored_fit: ModelFit, today: ScaledCustomers) -> Model:
    """A segment with no members keeps its place."""
    model, labels = stored_fit.model, stored_fit.labels
    is_empty = np.bincount(labels, minlength=model.k) == 0
    centers = cluster_means(today.matrix, labels, model.k)
    centers[is_empty] = today.scaling.carried_from(model.scaling, model.centers)[is_empty]
    return Model(today.scaling, model.segment_ids, centers)


def _between(start: Model, end: Model, part: float) -> Model:
    """The model that lies `part` of the way from one to the other, with 0 < part < 1."""
    pairs = zip(start.scaling.scales, end.scaling.scales, strict=True)
    scaling = Scaling(tuple(_scale_between(a, b, part) for a, b in pairs), end.scaling.unit_length)
    first, last = (scaling.carried_from(own.scaling, own.centers) for own in (start, end))
    return Model(scaling, start.segment_ids, first + part * (last - first))


def _scale_between(start: FeatureScale, end: FeatureScale, part: float) -> FeatureScale:
    def mixed(a: float, b: float) -> float:
        return a + part * (b - a)

    def bound(a: float | None, b: float | None) -> float | None:
        return b if a is None or b is None else mixed(a, b)

    if start.log_offset != end.log_offset:  # Nothing lies between a log and no log.
        return start
    return replace(
        end,
        center=mixed(start.center, end.center),
        factor=mixed(start.factor, end.factor),
        low=bound(start.low, end.low),
        high=bound(start.high, end.high),
        fill=bound(start.fill, end.fill),
    )
