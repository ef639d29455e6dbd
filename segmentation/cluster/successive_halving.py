"""The best fit at one K by successive halving: many starts on a summary, a few on all rows.

A summary misjudges a fit by a few parts in a thousand, which is more than lies between the best
local optima of a continuum. So every distinct fit that could still be the best goes on to a finer
summary, and those that survive the finest are run on all rows.
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.checks import check_told_apart
from segmentry.cluster.fit import Fit, Stopping
from segmentry.cluster.lloyd import lloyd
from segmentry.cluster.local_search import MANY_CENTERS, Attempt, LocalSearch, best_of
from segmentry.cluster.nearest import nearest_two
from segmentry.cluster.prepared import Coreset, Prepared
from segmentry.cluster.rng import derive

_SMALL = 12_288  # Up to this many points, the second summary is all of them.
_MANY_OPTIMA = 16  # With this many near-equal optima, more restarts look for others.
# Two fits count as the same if the mean squared distance between their centres is under this
# share of the mean squared distance from a row to its centre.
_SAME = 0.005
_SETTLED = 1e-5  # On a finer summary a run ends at this squared shift, in the same unit.


@dataclass(frozen=True)
class SearchPlan:
    seed: int
    n_init: int
    stopping: Stopping
    init: str = "k-means++"
    swaps: bool = True
    record: bool = False

    @property
    def stepwise(self) -> bool:
        """Whether the kept run has to be followed step by step, which the kernels cannot do."""
        return bool(self.record or self.stopping.tol or self.stopping.wcss_tol)

    def local_search(self, summary: Coreset, k: int) -> LocalSearch:
        return LocalSearch(summary.points, summary.weights, k, self.stopping, plain=self.stepwise)


class SummarySizes(NamedTuple):
    """Points in the first summary, the factor from each to the next, and the most in any."""

    first: int
    growth: int
    most: float


# A run on all rows through the box tree costs less than one on many more cells would.
_CELLS = SummarySizes(first=1024, growth=8, most=16_384)
_SAMPLES = SummarySizes(first=2048, growth=5, most=math.inf)


class SearchBudget(NamedTuple):
    patience: int  # Swaps end after this many rounds in a row without a gain.
    entrants: int  # Fits that go on to the second summary.
    survivors: int  # Fits that go on from any later one.
    leeway: float  # How far behind the best they may be, in units of the summary's error.
    catch_up: float = 4  # Passed to `lloyd`, which gives up runs that cannot win.


_NARROW = SearchBudget(patience=2, entrants=5, survivors=2, leeway=0.5)
_WIDE_ON_CELLS = SearchBudget(patience=4, entrants=20, survivors=4, leeway=1)
_WIDE_ON_SAMPLES = SearchBudget(patience=4, entrants=40, survivors=12, leeway=1, catch_up=8)


class FirstRound(NamedTuple):
    """What the first summary gave."""

    summary: Coreset
    attempts: list[Attempt]
    restart_wcss: Floats
    effort: SearchBudget


def explore(data: Prepared, k: int, plan: SearchPlan, most_swaps: float = math.inf) -> FirstRound:
    """Restarts, and then swaps, on the first summary."""
    summary = data.summary(_first_size(data, k))
    local_search, seed = plan.local_search(summary, k), derive(plan.seed, k)
    attempts = local_search.restarts(plan.n_init, seed, plan.init)
    restart_wcss = np.array([attempt.wcss for attempt in attempts]) + summary.scatter
    best = best_of(attempts)
    # Cutting one cloud in K leaves about K ** (-2 / d) of its scatter. A far lower WCSS means
    # separate groups, which have few optima and need only a narrow search. So do many centres.
    cloud = data.tree.scatter[0] * k ** (-2 / min(data.points.shape[1], 3))
    effort = _WIDE_ON_CELLS if data.has_cells else _WIDE_ON_SAMPLES
    if restart_wcss.min() < 0.45 * cloud or k > MANY_CENTERS:
        effort = _NARROW
    # A summary ranks optima only roughly, so it is searched for longer than the rows themselves.
    patience = min(effort.patience, 3) if summary.points is data.points else effort.patience
    if plan.swaps and best.steps:
        most = min(most_swaps, _affordable(data, len(summary.points), k))
        attempts += local_search.swaps(best, patience, seed, most)
    return FirstRound(summary, attempts, restart_wcss, effort)


def search(data: Prepared, k: int, plan: SearchPlan) -> Fit:
    """The best fit found, with a label for each of the prepared points."""
    early = replace(plan, stopping=plan.stopping.halfway())  # Leaves time to finish on all rows.
    summary, candidates, restart_wcss, effort = explore(data, k, early)
    places = effort.entrants
    for size in _finer_sizes(data, k):
        if early.stopping.out_of_time():
            break
        most = _affordable(data, size, k)
        choose = partial(_shortlist, data, summary, places=min(places, most), leeway=effort.leeway)
        candidates = choose(candidates)
        if plan.swaps and places == effort.entrants and len(candidates) >= _MANY_OPTIMA:
            more = early.local_search(summary, k).restarts(
                min(places, most), derive(plan.seed, k, "more")
            )
            candidates = choose(candidates + more)
        floor = _SETTLED * k * _squared_radius(summary, candidates[0])
        summary, places = data.summary(size), effort.survivors
        local_search = early.local_search(summary, k)
        whole = summary.points is data.points
        candidates = local_search.runs(
            [attempt.centers for attempt in candidates], 0.0 if whole else floor
        )
        if whole and plan.swaps and best_of(candidates).steps:
            candidates += local_search.swaps(
                best_of(candidates), 2, derive(plan.seed, k, "whole"), most
            )
    if summary.points is data.points:
        fit = _conclude(data, best_of(candidates), plan)
    else:
        places = min(effort.survivors, _affordable(data, len(data.points), k))
        finalists = _shortlist(data, summary, candidates, places, effort.leeway)
        fit = _best_on_all_rows(data, finalists, plan, effort.catch_up)
    check_told_apart(fit.wcss, k, data.distinct)
    return replace(fit, restart_wcss=restart_wcss)


def _finer_sizes(data: Prepared, k: int) -> list[int]:
    size, n = _first_size(data, k), len(data.points)
    if k == 1 or size == n:
        return []
    if n <= _SMALL:
        return [n]
    schedule = _CELLS if data.has_cells else _SAMPLES
    finer = (size * schedule.growth**step for step in range(1, 6))
    sizes = [size for size in finer if size <= min(n // 3, schedule.most)]
    too_coarse = max([size, *sizes]) * schedule.growth < n  # To pick the few that run on all rows.
    return [*sizes, n // 3] if too_coarse and n // 3 <= schedule.most else sizes


def _affordable(data: Prepared, size: int, k: int) -> int:
    """How many runs on `size` points cost a few milliseconds plus four runs on all rows."""
    n, d = data.points.shape
    return int((2_000_000 + 4 * n * d) * max(k // 8, 1) // (size * d))


def _best_on_all_rows(
    data: Prepared, candidates: list[Attempt], plan: SearchPlan, catch_up: float
) -> Fit:
    """The best of the runs on all rows. One that cannot catch up with the leader is given up."""
    run = partial(
        lloyd, data.rows, stopping=plan.stopping, tree=data.tree, momentum=True, record=plan.record
    )
    fit = run(candidates[0].centers)
    for attempt in candidates[1:]:
        if plan.stopping.out_of_time():
            return replace(fit, stop_reason="time_limit")
        other = run(attempt.centers, rival=fit.wcss, catch_up=catch_up)
        fit = other if other.wcss < fit.wcss else fit
    return fit


def _conclude(data: Prepared, best: Attempt, plan: SearchPlan) -> Fit:
    """The fit of data so small that the search ran on all of it."""
    stopping = plan.stopping
    if plan.stepwise or not best.steps:
        return lloyd(data.rows, best.start, stopping, record=plan.record)
    fit = lloyd(data.rows, best.centers, stopping)
    reason = "time_limit" if stopping.out_of_time() else fit.stop_reason
    return replace(fit, n_iter=min(best.steps, stopping.max_iter), stop_reason=reason)


def _first_size(data: Prepared, k: int) -> int:
    size = max((_CELLS if data.has_cells else _SAMPLES).first, 64 * k)
    return size if len(data.points) > 2 * size else len(data.points)


def _squared_radius(summary: Coreset, attempt: Attempt) -> float:
    return float((attempt.wcss + summary.scatter) / summary.weights.sum())


def _shortlist(
    data: Prepared, summary: Coreset, attempts: list[Attempt], places: int, leeway: float
) -> list[Attempt]:
    """The best distinct attempts whose WCSS is within the summary's error of the lowest."""
    best = best_of(attempts)
    if not data.has_cells:
        error = best.wcss / math.sqrt(len(summary.points))
    else:  # Measured: coarse cells also stop a run short of where the rows would take it.
        error = summary.scatter * (0.4 if len(summary.points) < 4 * _CELLS.first else 0.15)
    limit = best.wcss + leeway * error
    rest = sorted((one for one in attempts if one.wcss <= limit), key=lambda one: one.wcss)
    same = _SAME * _squared_radius(summary, best)
    chosen = [rest.pop(0)]
    while rest and len(chosen) < places:
        gaps = nearest_two(np.concatenate([one.centers for one in rest]), chosen[-1].centers)[1]
        apart = gaps.reshape(len(rest), -1).mean(axis=1) > same
        if rest := [one for one, differs in zip(rest, apart, strict=True) if differs]:
            chosen.append(rest.pop(0))
    return chosen
