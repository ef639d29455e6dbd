"""The result of a fit, and the rules that end one."""

import math
import time
import warnings
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.checks import as_amount, as_count
from segmentry.cluster.nearest import nearest, wcss_of
from segmentry.cluster.threads import blocks, parallel_map, stop_if_abandoned

StopReason = Literal["no_change", "center_shift", "wcss_change", "max_iter", "time_limit"]


class IterationCapWarning(UserWarning):
    """The fit that was kept had not converged when it reached `max_iter`."""


class Trace(NamedTuple):
    """A Lloyd run step by step. Step 0 is its start."""

    centers: Floats  # (steps, k, d)
    wcss: Floats  # (steps,), with each row at its nearest centre.


@dataclass(frozen=True, eq=False)
class Fit:
    centers: Floats  # (k, d)
    labels: Ints  # Each row's nearest centre, in the smallest signed type that holds k - 1.
    wcss: float  # Of those labels and centres.
    n_iter: int  # Iterations of the last run, which is the one on all rows.
    stop_reason: StopReason
    restart_wcss: Floats = field(default_factory=lambda: np.empty(0))  # Estimates, on a summary.
    history: Trace | None = None

    def __post_init__(self) -> None:
        compact = self.labels.astype(np.min_scalar_type(-len(self.centers)), copy=False)
        object.__setattr__(self, "labels", compact)

    @classmethod
    def of_centers(
        cls, points: Floats, weights: Floats, centers: Floats, n_iter: int, reason: StopReason
    ) -> "Fit":
        """For centres that something other than Lloyd's algorithm has placed."""
        labels = nearest(points, centers)
        return cls(centers, labels, wcss_of(points, weights, centers, labels), n_iter, reason)

    def for_rows(self, inverse: Ints) -> "Fit":
        """The fit of prepared points, as one of the rows that they came from."""
        source, labels = self.labels, np.empty(len(inverse), self.labels.dtype)
        # In blocks, because `take` first widens the positions that it is given.
        parallel_map(
            lambda rows: source.take(inverse[rows], out=labels[rows], mode="clip"),
            blocks(len(inverse), 1 << 16),
        )
        return replace(self, labels=labels)

    def warn_if_capped(self) -> None:
        if self.stop_reason == "max_iter":
            message = (
                f"The fit of {len(self.centers)} clusters had not converged after {self.n_iter} "
                "iterations. Raise max_iter."
            )
            warnings.warn(message, IterationCapWarning, stacklevel=3)


@dataclass(frozen=True)
class Stopping:
    """A run always ends when no row changes cluster. These rules can end it sooner."""

    max_iter: int = 300
    tol: float = 0.0  # The least squared shift of the centres, over the columns' mean variance.
    wcss_tol: float = 0.0  # The least fall in WCSS, as a share of it.
    deadline: float = math.inf  # On `time.monotonic`.

    @classmethod
    def checked(
        cls, max_iter: int, time_limit: float | None, tol: float = 0.0, wcss_tol: float = 0.0
    ) -> "Stopping":
        """From a user's options. The time limit starts now."""
        seconds = math.inf if time_limit is None else as_amount(time_limit, "time_limit")
        tolerances = as_amount(tol, "tol"), as_amount(wcss_tol, "wcss_tol")
        return cls(as_count(max_iter, "max_iter"), *tolerances, time.monotonic() + seconds)

    def reason(self, n_iter: int, barely_moved: bool) -> StopReason | None:
        """Why to stop after this iteration, by the rules that every algorithm has."""
        if barely_moved:
            return "center_shift"
        if n_iter >= self.max_iter:
            return "max_iter"
        return "time_limit" if self.out_of_time() else None

    def halfway(self) -> "Stopping":
        """With half of the time that is left."""
        return replace(self, deadline=(time.monotonic() + self.deadline) / 2)

    def out_of_time(self) -> bool:
        stop_if_abandoned()  # Every long loop calls this method, so Ctrl-C is noticed here.
        return time.monotonic() >= self.deadline
