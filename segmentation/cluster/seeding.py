"""Where centres start: k-means++ and Forgy."""

import math
from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.cluster.chance import uniform
from segmentry.cluster.compiling import flag, index, inner_kernel, kernel
from segmentry.cluster.lanes import DOUBLES, element, fma, if_less, load, splat, store, total


class Urn(NamedTuple):
    """Points to draw centres from, padded with weightless ones to whole blocks of lanes."""

    columns: Floats  # (d, padded)
    weights: Floats  # (padded,)
    gaps: Floats  # (padded,): the squared distance to the nearest centre so far.
    odds: Floats  # (blocks,): the running total of the blocks' chances.


def new_urn(points: Floats, weights: Floats) -> Urn:
    n, d = points.shape
    blocks = -(-n // DOUBLES)
    table = np.zeros((d + 2, blocks * DOUBLES))
    table[:d, :n], table[d, :n] = points.T, weights
    return Urn(table[:d], table[d], table[d + 1], np.empty(blocks))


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
def _cost_with(urn: Urn, points: Floats, row: int, keep: bool) -> float:
    """The WCSS if `points[row]` became a centre. With `keep`, it does."""
    d, padded = urn.columns.shape
    cost, running = splat(0.0), 0.0
    for at in range(0, padded, DOUBLES):
        distance = splat(0.0)
        for j in range(d):
            step = load(urn.columns, j * padded + at) - splat(element(points, row * d + j))
            distance = fma(step, step, distance)
        gap = load(urn.gaps, at)
        gap = if_less(distance, gap, distance, gap)
        chance = gap * load(urn.weights, at)
        cost = cost + chance
        if keep:
            store(urn.gaps, at, gap)
            running += total(chance)
            urn.odds[at // DOUBLES] = running
    return float(total(cost))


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
    trials = 2 + index(math.log(len(centers))) if greedy else 1
    for c in range(len(centers)):
        if c >= kept:
            chosen, least = 0, np.inf
            for trial in range(trials if c else 1):
                row = _draw(urn, uniform(seed, c * trials + trial))
                cost = _cost_with(urn, points, row, flag(False)) if c and greedy else 0.0
                if cost < least:
                    chosen, least = row, cost
            for j in range(points.shape[1]):
                centers[c, j] = points[chosen, j]
        if c == 0:
            for i in range(len(urn.gaps)):
                urn.gaps[i] = np.inf
        _cost_with(urn, centers, c, flag(True))
