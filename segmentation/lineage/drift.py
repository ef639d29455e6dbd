"""How far customers have moved from those that a model was fitted on.

A measure counts as drift when it is both large enough to matter and too large to be sampling
noise, so each threshold is the greater of a fixed size and four or more standard errors.
"""

from dataclasses import dataclass

import numpy as np

from segmentry.model.model import Model, Placement, cluster_means
from segmentry.model.scaling import Floats

# The size from which each measure is drift. It must also be beyond sampling noise.
POPULATION_STABILITY = 0.1
SHARE_CHANGE = 0.03
OUTLIER_CHANGE = 0.01
CENTRE_MOVEMENT = 0.25
LOSS_OF_FIT = 0.05
# A model whose WCSS stays this far above a fresh fit's is proposed for a redraw.
REDRAW_LOSS = 0.10

_ERRORS = 4.5  # The standard errors that sampling noise may give.
# Unchanged data gives an index of chi-squared(9) * (1/n + 1/m). This is its 99.999% point.
_CHI_SQUARED = 39.3


@dataclass(frozen=True)
class Baseline:
    """The customers that a model was fitted on, in brief. Lists follow the model's orders."""

    customers: int
    bin_edges: list[list[float]]
    bin_shares: list[list[float]]
    segment_shares: list[float]
    """As they were when the segments were drawn, however the model has followed since."""
    segment_means: list[list[float]]
    radius: float
    outlier_share: float


@dataclass(frozen=True)
class Drift:
    measure: str
    value: float
    threshold: float
    feature: str | None = None
    segment_id: int | None = None

    @property
    def drifted(self) -> bool:
        return abs(self.value) > self.threshold


def take_baseline(model: Model, values: Floats, placed: Placement) -> Baseline:
    """Summarise the (customers, features) that `model` was just fitted on."""
    edges, shares = [], []
    for column in model.scaling.filled(values).T:
        ordered = np.sort(column)
        edges.append(np.unique(ordered[np.arange(1, 10) * len(ordered) // 10]).tolist())
        shares.append(_bin_shares(ordered, edges[-1]).tolist())
    counts, means = _members(model, placed)
    return Baseline(
        customers=len(values),
        bin_edges=edges,
        bin_shares=shares,
        segment_shares=(counts / len(values)).tolist(),
        segment_means=means.tolist(),
        radius=float(np.sqrt(np.mean(placed.distance**2))),
        outlier_share=float(placed.is_outlier.mean()),
    )


def measure_drift(
    model: Model, baseline: Baseline, values: Floats, placed: Placement, loss_of_fit: float
) -> list[Drift]:
    """Compare today's customers, as the stored model places them, with its baseline."""
    n = len(values)
    noise = 1 / n + 1 / baseline.customers
    found = []
    for j, column in enumerate(model.scaling.filled(values).T):
        # Half a customer in each bin keeps the log finite.
        now = _bin_shares(np.sort(column), baseline.bin_edges[j]) + 0.5 / n
        then = np.array(baseline.bin_shares[j]) + 0.5 / baseline.customers
        index = float(((now - then) * np.log(now / then)).sum())
        threshold = max(POPULATION_STABILITY, _CHI_SQUARED * noise)
        found.append(Drift("population_stability", index, threshold, model.scaling.features[j]))

    counts, means = _members(model, placed)
    scatter = np.bincount(placed.labels, placed.distance**2, model.k)
    for i, segment_id in enumerate(model.segment_ids.tolist()):
        share, was = counts[i] / n, baseline.segment_shares[i]
        threshold = max(SHARE_CHANGE, _share_noise(share, was, noise))
        found.append(Drift("share_change", share - was, threshold, segment_id=segment_id))
        if share and was and baseline.radius:
            moved = float(np.linalg.norm(means[i] - baseline.segment_means[i])) / baseline.radius
            error = np.sqrt(scatter[i] / counts[i] * noise / min(share, was)) / baseline.radius
            threshold = max(CENTRE_MOVEMENT, _ERRORS * error)
            found.append(Drift("centre_movement", moved, threshold, segment_id=segment_id))

    share, was = placed.is_outlier.mean(), baseline.outlier_share
    threshold = max(OUTLIER_CHANGE, _share_noise(share, was, noise))
    found.append(Drift("outlier_change", share - was, threshold))
    found.append(Drift("loss_of_fit", loss_of_fit, max(LOSS_OF_FIT, _luck(model.k, noise))))
    return found


def loss_worth_a_redraw(k: int, customers: int) -> float:
    """How far a model's WCSS may stay above a fresh fit's before a redraw is proposed."""
    return max(REDRAW_LOSS, _luck(k, 2 / customers))


def _luck(k: int, noise: float) -> float:
    """A fresh fit follows its own sample's noise, and gains about K/n by that alone."""
    return 2 * _ERRORS * k * noise


def _bin_shares(ordered: Floats, edges: list[float]) -> Floats:
    below = np.searchsorted(ordered, edges, side="right")
    return np.diff(below, prepend=0, append=len(ordered)) / len(ordered)


def _share_noise(now: float, then: float, noise: float) -> float:
    share = (now + then) / 2
    return _ERRORS * float(np.sqrt(share * (1 - share) * noise))


def _members(model: Model, placed: Placement) -> tuple[Floats, Floats]:
    counts = np.bincount(placed.labels, minlength=model.k).astype(np.float64)
    return counts, cluster_means(placed.scaled, placed.labels, model.k)
