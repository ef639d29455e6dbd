"""Smooths the stripes that whole-number features make, so that they do not pass for groups."""

from dataclasses import replace

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.selection.partition import Sample

RARE = 0.02
LOG_STEPS = np.log(3 / 2) / np.log(2 / 1)


def without_stripes(sample: Sample) -> Sample:
    """Spreads each repeated value evenly over the stretch of its column that it stands for.

    That stretch reaches halfway to the next value on each side, but no more than twice as far on
    one side as on the other: the steps of a count close up, even after a log, and a true gap
    between groups stays open.
    """
    columns = np.ascontiguousarray(sample.rows.T)
    shifts = np.zeros(columns.shape)
    counts = []
    random = np.random.default_rng(0)
    # Draws go to rows by their values, so that the numbering of clusters cannot change them.
    rank = sample.rows.sum(axis=1).argsort(kind="stable").argsort()
    for f, column in enumerate(columns):
        values, level, repeats = np.unique(column, return_inverse=True, return_counts=True)
        if len(values) in (1, len(column)):
            continue
        steps = np.diff(values)
        around = np.concatenate([steps[:2][-1:], steps, steps[-2:][:1]])
        below = np.minimum(around[:-1], 2 * around[1:]) / 2 * (repeats > 1)
        above = np.minimum(around[1:], 2 * around[:-1]) / 2 * (repeats > 1)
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
    return replace(sample, rows=sample.rows + shifts.T)


def _is_count(steps: Floats, repeats: Ints) -> bool:
    """Whether the values thin out into a tail, or begin as the logs of 1, 2 and 3 do.

    A few well-filled values at other distances, such as the prices of three plans, mark groups.
    """
    tail = repeats.min() <= RARE * repeats.sum()
    return bool(tail or (len(steps) > 1 and np.isclose(steps[1] / steps[0], LOG_STEPS)))
