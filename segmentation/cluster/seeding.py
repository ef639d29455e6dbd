"""Where centres start: k-means++ and Forgy."""

import math
from typing import Any, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import index, inner_kernel, kernel
from segmentry.cluster.rng import uniform
from segmentry.cluster.simd import DOUBLES, element, fma, if_less, load, splat, store, total

_MOST_TRIALS = 16


class SeedPool(NamedTuple):
    """Points to draw centres from, padded with weightless ones to whole blocks of lanes."""

    tiles: Floats  # (blocks, d, DOUBLES)
    weights: Floats  # (padded,)
    nearest_squared: Floats  # (padded,): the squared distance to the nearest centre so far.
    cumulative: Floats  # (blocks,): the running total of weight * nearest_squared.
    tried: Ints  # The points drawn for one centre.
    costs: Floats  # (tried, DOUBLES): the WCSS with each of them, by lane.


def new_seed_pool(points: Floats, weights: Floats) -> SeedPool:
    n, d = points.shape
    blocks = -(-n // DOUBLES)
    padded, (shares, nearest_squared) = (
        np.zeros((blocks * DOUBLES, d)),
        np.zeros((2, blocks * DOUBLES)),
    )
    padded[:n], shares[:n] = points, weights
    tiles = np.ascontiguousarray(padded.reshape(blocks, DOUBLES, d).transpose(0, 2, 1))
    trials = np.empty(_MOST_TRIALS, np.intp), np.empty((_MOST_TRIALS, DOUBLES))
    return SeedPool(tiles, shares, nearest_squared, np.empty(blocks), *trials)


def plus_plus(pool: SeedPool, points: Floats, k: int, seed: int) -> Floats:
    centers = np.empty((k, points.shape[1]))
    add_centers(pool, points, centers, 0, seed, True)
    return centers


def forgy(points: Floats, weights: Floats, k: int, seed: int) -> Floats:
    """k different points, drawn in proportion to their weights."""
    with np.errstate(divide="ignore"):
        waits = np.random.default_rng(seed).exponential(size=len(points)) / weights
    return points[np.argsort(waits)[:k]]


@inner_kernel
def _nearest_squared_with(pool: SeedPool, block: int, points: Floats, row: int) -> Any:
    """A block's `nearest_squared` if `points[row]` became a centre, as lanes."""
    d = points.shape[1]
    distance = splat(0.0)
    for j in range(d):
        step = load(pool.tiles, (block * d + j) * DOUBLES) - splat(element(points, row * d + j))
        distance = fma(step, step, distance)
    before = load(pool.nearest_squared, block * DOUBLES)
    return if_less(distance, before, distance, before)


@inner_kernel
def _best_tried(pool: SeedPool, points: Floats, trials: int) -> int:
    """The one that would leave the least WCSS. Each block is fetched once for them all."""
    for trial in range(trials):
        store(pool.costs, trial * DOUBLES, splat(0.0))
    for block in range(len(pool.cumulative)):
        weights = load(pool.weights, block * DOUBLES)
        for trial in range(trials):
            cost = _nearest_squared_with(pool, block, points, element(pool.tried, trial)) * weights
            store(pool.costs, trial * DOUBLES, load(pool.costs, trial * DOUBLES) + cost)
    best = 0
    for trial in range(1, trials):
        if total(load(pool.costs, trial * DOUBLES)) < total(load(pool.costs, best * DOUBLES)):
            best = trial
    return index(pool.tried[best])


@inner_kernel
def _draw(pool: SeedPool, share: float) -> int:
    """The point at `share` of the way through `pool.cumulative`; point 0 if its total is 0."""
    target = share * pool.cumulative[-1]
    low, high = 0, len(pool.cumulative) - 1
    while low < high:
        middle = (low + high) // 2
        if pool.cumulative[middle] > target:
            high = middle
        else:
            low = middle + 1
    target -= pool.cumulative[low - 1] if low else 0.0
    drawn = 0
    for i in range(low * DOUBLES, (low + 1) * DOUBLES):
        mass = pool.weights[i] * pool.nearest_squared[i]
        if mass > 0 and target >= 0:
            drawn = i
        target -= mass
    return drawn


@kernel
def add_centers(
    pool: SeedPool, points: Floats, centers: Floats, kept: int, seed: int, greedy: bool
) -> None:
    """Fills `centers[kept:]` by k-means++ (Arthur and Vassilvitskii 2007).

    Each is drawn in proportion to weight times squared distance from the centres before it. A
    greedy draw is the best of 2 + ln k, as that paper suggests.
    """
    running = 0.0
    for i in range(len(pool.nearest_squared)):
        pool.nearest_squared[i] = 1.0
    for block in range(len(pool.cumulative)):
        running += total(load(pool.weights, block * DOUBLES))
        pool.cumulative[block] = running
    trials = min(2 + index(math.log(len(centers))), _MOST_TRIALS) if greedy else 1
    for c in range(len(centers)):
        if c >= kept:
            for trial in range(trials):
                pool.tried[trial] = _draw(pool, uniform(seed, c * trials + trial))
            chosen = _best_tried(pool, points, trials) if c and greedy else pool.tried[0]
            for j in range(points.shape[1]):
                centers[c, j] = points[chosen, j]
        if c == 0:
            for i in range(len(pool.nearest_squared)):
                pool.nearest_squared[i] = np.inf
        running = 0.0
        for block in range(len(pool.cumulative)):
            nearest_squared = _nearest_squared_with(pool, block, centers, c)
            store(pool.nearest_squared, block * DOUBLES, nearest_squared)
            running += total(nearest_squared * load(pool.weights, block * DOUBLES))
            pool.cumulative[block] = running
