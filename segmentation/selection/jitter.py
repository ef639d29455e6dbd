"""Jitter for whole-number features.

A count puts customers on parallel stripes, such as one order, two orders and three. The empty
space between stripes would pass for the space between groups.
"""

import numpy as np

from segmentry.cluster.arrays import Floats, Ints

RARE, CROWDED = 0.02, 0.75
LOG_STEPS = np.log(3 / 2) / np.log(2 / 1)


def jittered(rows: Floats) -> Floats:
    """Spreads each repeated value evenly over the stretch of its column that it stands for.

    That stretch reaches halfway to the next value on each side, but no more than twice as far on
    one side as on the other: the steps of a count close up, even after a log, and a true gap
    between groups stays open.
    """
    columns = np.ascontiguousarray(rows.T)
    shifts = np.zeros(columns.shape)
    counts = []
    random = np.random.default_rng(0)
    # Draws go to rows by their values, so that the numbering of clusters cannot change them.
    rank = rows.sum(axis=1).argsort(kind="stable").argsort()
    for f, column in enumerate(columns):
        values, level, repeats = np.unique(column, return_inverse=True, return_counts=True)
        if len(values) in (1, len(column)):
            continue
        steps = np.diff(values)
        below, above = _reaches(steps) * (repeats > 1)
        shifts[f] = random.random(len(column))[rank] * (below + above)[level] - below[level]
        if _is_count(steps, repeats):
            counts.append(f)
    if counts:
        # The coarsest count also stripes what grows with it, as spending does with orders, so the
        # other columns move along their regression on it.
        f = max(counts, key=lambda f: shifts[f].std() / columns[f].std())
        centred = columns - columns.mean(axis=1, keepdims=True)
        slopes = centred @ centred[f] / (centred[f] @ centred[f])
        slopes[f] = 0
        shifts += np.outer(slopes, shifts[f])
    return np.add(rows, shifts.T, order="C")


def _reaches(steps: Floats) -> Floats:
    """How far each value's stretch goes below it and above it (2, values)."""
    limits = 2 * steps
    limits[-1] = limits[-2:].max()  # The last step may have been cut short by clipping.
    down = np.minimum(steps, np.append(limits[1:], limits[-2:][0])) / 2
    up = np.minimum(steps, np.append(limits[:2][-1], limits[:-1])) / 2
    return np.array([np.append(up[0], down), np.append(up, down[-1])])


def _is_count(steps: Floats, repeats: Ints) -> bool:
    """Whether the values thin out into a tail, crowd on the lowest, or begin as logs of 1, 2, 3.

    A few well-filled values at other distances, such as the prices of three plans, mark groups.
    """
    shares = repeats / repeats.sum()
    logged = len(steps) > 1 and np.isclose(steps[1] / steps[0], LOG_STEPS)
    return bool(shares.min() <= RARE or shares[0] >= CROWDED or logged)
