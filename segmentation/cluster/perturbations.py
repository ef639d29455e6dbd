"""The kernels of the local search: change some centres, run Lloyd, and record where it ends."""

from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import flag, index, inner_kernel, kernel
from segmentry.cluster.iteration import StepLimits, converge
from segmentry.cluster.nearest import fill_nearest, new_tile, squared_distance, sum_of_squares
from segmentry.cluster.rng import scramble, uniform
from segmentry.cluster.rows import Rows, sum_at
from segmentry.cluster.seeding import SeedPool, add_centers, new_seed_pool
from segmentry.cluster.state import LloydState, ThreadScratch, new_scratch, new_state

_BREATH_STEPS = 6


class Perturbation(NamedTuple):
    """Of k centres, replaces `dropped` random ones by k-means++. A restart drops them all.

    With `extra`, as many more are added, all settle for a few steps, and the least useful go
    again. That is breathing k-means (Fritzke 2020, arXiv:2006.15666).
    """

    k: int
    dropped: int
    extra: int = 0
    greedy: bool = False
    seed: int = 0
    first: int = 0  # Where its centres start among those given.


class Descents(NamedTuple):
    """The Lloyd run that followed each move, one a row."""

    start: Floats  # (moves, k, d)
    centers: Floats  # (moves, k, d)
    wcss: Floats
    steps: Ints  # 0 if the run was cut short.
    labels: Ints  # (moves, n), or (moves, 0) if they are not wanted.


class Workspace(NamedTuple):
    rows: Rows
    state: LloydState
    scratch: ThreadScratch
    pool: SeedPool
    squared: Floats  # (2, n)
    close: Ints  # (2, n)
    tile: Floats  # For `fill_nearest`.
    utility: Floats  # One a centre.


def new_workspace(rows: Rows, room: int) -> Workspace:
    """For up to `room` centres, and for one thread at a time."""
    n, d = rows.points.shape
    state = new_state(rows, room)
    return Workspace(
        rows,
        state,
        new_scratch(state, state.sums),
        new_seed_pool(rows.points, rows.weights),
        np.empty((2, n)),
        np.empty((2, n), np.intp),
        new_tile(d),
        np.empty(room),
    )


def descend_from(
    workspace: Workspace,
    base: Floats,
    cost: float,
    moves: Ints,
    limits: StepLimits,
    polish: float = 0.0,
    labelled: bool = False,
) -> Descents:
    """Makes each move from the best centres so far, which at first are `base` with WCSS `cost`.

    `moves` has a `Perturbation` in each row, all of one k. With `cost` 0 they are independent. A
    run that ends within the factor `polish` of the best gets Hartigan's moves as well.
    """
    (n, d), count = workspace.rows.points.shape, len(moves)
    start, centers = np.empty((2, count, moves[0, 0], d))
    labels = np.empty((count, n if labelled else 0), np.int32)
    descents = Descents(start, centers, np.empty(count), np.empty(count, np.intp), labels)
    descend_all(workspace, base, cost, moves, limits, polish, descents)
    return descents


@inner_kernel
def _copy(source: Floats, row: int, target: Floats, place: int) -> None:
    for j in range(source.shape[1]):
        target[place, j] = source[row, j]


@inner_kernel
def _copy_all(source: Floats, target: Floats, k: int) -> None:
    for c in range(k):
        _copy(source, c, target, c)


@inner_kernel
def _prune(workspace: Workspace, k: int, grown: int) -> None:
    """Keeps the k of `grown` centres whose loss would cost most."""
    rows, labels, utility = workspace.rows, workspace.state.labels, workspace.utility
    centers = workspace.state.centers[:grown]
    first, second = workspace.squared[0], workspace.squared[1]
    fill_nearest(rows.points, centers, flag(False), labels, first, second, workspace.tile)
    for c in range(grown):
        utility[c] = 0
    for i in range(len(labels)):
        utility[labels[i]] += rows.weights[i] * (second[i] - first[i])
    for last in range(grown - 1, k - 1, -1):
        useless, neighbor, gap = last, last, np.inf
        for c in range(last):
            if utility[c] < utility[useless]:
                useless = c
        for c in range(last + 1):
            distance = squared_distance(centers, c, centers, useless)
            if c != useless and distance < gap:
                neighbor, gap = c, distance
        utility[neighbor] = np.inf  # Two close centres look useless only while both are there.
        utility[useless] = utility[last]
        _copy(centers, last, centers, useless)


@inner_kernel
def _hartigan(workspace: Workspace, k: int) -> bool:
    """Moves single points, and their two means with them, while that gains. Tells whether any did.

    Lloyd's algorithm overlooks that a point pulls its own centre towards it. With few points that
    hides real gains (Telgarsky and Vattani 2010, "Hartigan's Method: k-means Clustering without
    Voronoi"). Only the centres change: the next assignment brings the labels along.
    """
    points, weights, state = workspace.rows.points, workspace.rows.weights, workspace.state
    centers, sizes, close, owner = (
        state.centers[:k],
        workspace.utility,
        workspace.close[0],
        workspace.close[1],
    )
    first, second = workspace.squared[0], workspace.squared[1]
    fill_nearest(points, centers, flag(False), state.labels, first, second, workspace.tile)
    for c in range(k):
        sizes[c] = sum_at(state.sums, c, points.shape[1])
    count = 0
    for i in range(len(points)):
        close[count], owner[count] = i, state.labels[i]
        count += second[i] < first[i] * (1.15 + 8 * weights[i] / sizes[state.labels[i]])
    moved = idle = at = 0
    while idle < count and moved < len(points):
        i, own = close[at], owner[at]
        weight, target = weights[i], own
        rest = sizes[own] - weight
        if weight > 0 and rest > 1e-9 * weight:
            least = squared_distance(points, i, centers, own) * sizes[own] / rest * (1 - 1e-9)
            for c in range(k):
                cost = squared_distance(points, i, centers, c) * sizes[c]
                if c != own and cost < least * (sizes[c] + weight):
                    target, least = c, cost / (sizes[c] + weight)
        if target != own:
            owner[at], sizes[own], moved, idle = target, rest, moved + 1, 0
            sizes[target] += weight
            for j in range(points.shape[1]):
                centers[own, j] -= (points[i, j] - centers[own, j]) * weight / rest
                centers[target, j] += (points[i, j] - centers[target, j]) * weight / sizes[target]
        idle, at = idle + 1, at + 1 if at + 1 < count else 0
    return moved > 0


@kernel
def descend_all(
    workspace: Workspace,
    base: Floats,
    cost: float,
    moves: Ints,
    limits: StepLimits,
    polish: float,
    descents: Descents,
) -> None:
    """The kernel of `descend_from`."""
    rows, state = workspace.rows, workspace.state
    brief = StepLimits(index(_BREATH_STEPS), limits.floor, limits.momentum)
    for at in range(len(moves)):
        k, dropped, stream = moves[at, 0], moves[at, 1], scramble(moves[at, 4])
        grown, greedy = k + moves[at, 2], moves[at, 3] > 0
        for c in range(k if dropped < k else 0):
            _copy(base, moves[at, 5] + c, state.centers, c)
        for last in range(k - 1, k - 1 - dropped, -1):
            _copy(
                state.centers, last, state.centers, index(uniform(stream, -1 - last) * (last + 1))
            )
        if dropped or grown > k:
            add_centers(
                workspace.pool, rows.points, state.centers[:grown], k - dropped, stream, greedy
            )
        if grown > k:
            converge(rows, state, workspace.scratch, grown, brief)
            _prune(workspace, k, grown)
        _copy_all(state.centers, descents.start[at], k)
        descents.steps[at] = 0
        for again in range(4):
            taken = converge(rows, state, workspace.scratch, k, limits)
            descents.steps[at] = descents.steps[at] + taken if taken else 0
            descents.wcss[at] = sum_of_squares(
                rows.points, rows.weights, state.centers, state.labels
            )
            promising = taken and again < 3 and descents.wcss[at] < cost * polish
            if not (promising and _hartigan(workspace, k)):
                break
        _copy_all(state.centers, descents.centers[at], k)
        for i in range(descents.labels.shape[1]):
            descents.labels[at, i] = state.labels[i]
        if descents.wcss[at] < cost:
            base, cost = descents.centers[at], descents.wcss[at]
