"""Where centres start: k-means++ and Forgy."""

import math
from typing import Any, NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import index, inner_kernel, kernel
from segmentry.cluster.rng import uniform
from segmentry.cluster.simd import DOUBLES, element, fma, if_less, load, splat, store, total

_MOST_TRIALS = 16


class Urn(NamedTuple):
    """Points to draw centres from, padded with weightless ones to whole blocks of lanes."""

    tiles: Floats  # (blocks, d, DOUBLES)
    weights: Floats  # (padded,)
    gaps: Floats  # (padded,): the squared distance to the nearest centre so far.
    odds: Floats  # (blocks,): the running total of the blocks' chances.
    tried: Ints  # The points drawn for one centre.
    costs: Floats  # (tried, DOUBLES): the WCSS with each of them, by lane.


def new_urn(points: Floats, weights: Floats) -> Urn:
    n, d = points.shape
    blocks = -(-n // DOUBLES)
    padded, (shares, gaps) = np.zeros((blocks * DOUBLES, d)), np.zeros((2, blocks * DOUBLES))
    padded[:n], shares[:n] = points, weights
    tiles = np.ascontiguousarray(padded.reshape(blocks, DOUBLES, d).transpose(0, 2, 1))
    trials = np.empty(_MOST_TRIALS, np.intp), np.empty((_MOST_TRIALS, DOUBLES))
    return Urn(tiles, shares, gaps, np.empty(blocks), *trials)


def plus_plus(urn: Urn, points: Floats, k: int, seed: int) -> Floats:
    centers = np.empty((k, points.shape[1]))
    add_centers(urn, points, centers, 0, seed, True)
    return centers


def forgy(points: Floats, weights: Floats, k: int, seed: int) -> Floats:
    """k different points, drawn in proportion to their weights."""
    with np.errstate(divide="ignore"):
        waits = np.random.default_rng(seed).exponential(size=len(points)) / weights
    return points[np.argsort(waits)[:k]]


@inner_kernel
def _gaps_with(urn: Urn, block: int, points: Floats, row: int) -> Any:
    """A block's gaps if `points[row]` became a centre, as lanes."""
    d = points.shape[1]
    distance = splat(0.0)
    for j in range(d):
        step = load(urn.tiles, (block * d + j) * DOUBLES) - splat(element(points, row * d + j))
        distance = fma(step, step, distance)
    gap = load(urn.gaps, block * DOUBLES)
    return if_less(distance, gap, distance, gap)


@inner_kernel
def _best_tried(urn: Urn, points: Floats, trials: int) -> int:
    """The one that would leave the least WCSS. Each block is fetched once for them all."""
    for trial in range(trials):
        store(urn.costs, trial * DOUBLES, splat(0.0))
    for block in range(len(urn.odds)):
        weights = load(urn.weights, block * DOUBLES)
        for trial in range(trials):
            cost = _gaps_with(urn, block, points, element(urn.tried, trial)) * weights
            store(urn.costs, trial * DOUBLES, load(urn.costs, trial * DOUBLES) + cost)
    best = 0
    for trial in range(1, trials):
        if total(load(urn.costs, trial * DOUBLES)) < total(load(urn.costs, best * DOUBLES)):
            best = trial
    return index(urn.tried[best])


@inner_kernel
def _draw(urn: Urn, share: float) -> int:
    """The point at `share` of the total of weight * gap; point 0 if that total is 0."""
    target = share * urn.odds[-1]
    low, high = 0, len(urn.odds) - 1
    while low < high:
        middle = (low + high) // 2
        if urn.odds[middle] > target:
            high = middle
        else:
            low = middle + 1
    target -= urn.odds[low - 1] if low else 0.0
    drawn = 0
    for i in range(low * DOUBLES, (low + 1) * DOUBLES):
        chance = urn.weights[i] * urn.gaps[i]
        if chance > 0 and target >= 0:
            drawn = i
        target -= chance
    return drawn


@kernel
def add_centers(
    urn: Urn, points: Floats, centers: Floats, kept: int, seed: int, greedy: bool
) -> None:
    """Fills `centers[kept:]` by k-means++ (Arthur and Vassilvitskii 2007).

    Each is drawn in proportion to weight times squared distance from the centres before it. A
    greedy draw is the best of 2 + ln k, as that paper suggests.
    """
    running = 0.0
    for i in range(len(urn.gaps)):
        urn.gaps[i] = 1.0
    for block in range(len(urn.odds)):
        running += total(load(urn.weights, block * DOUBLES))
        urn.odds[block] = running
    trials = min(2 + index(math.log(len(centers))), _MOST_TRIALS) if greedy else 1
    for c in range(len(centers)):
        if c >= kept:
            for trial in range(trials):
                urn.tried[trial] = _draw(urn, uniform(seed, c * trials + trial))
            chosen = _best_tried(urn, points, trials) if c and greedy else urn.tried[0]
            for j in range(points.shape[1]):
                centers[c, j] = points[chosen, j]
        if c == 0:
            for i in range(len(urn.gaps)):
                urn.gaps[i] = np.inf
        running = 0.0
        for block in range(len(urn.odds)):
            gaps = _gaps_with(urn, block, centers, c)
            store(urn.gaps, block * DOUBLES, gaps)
            running += total(gaps * load(urn.weights, block * DOUBLES))
            urn.odds[block] = running
