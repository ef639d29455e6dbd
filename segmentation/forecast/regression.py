"""Ridge regressions with an offset, fitted one period at a time and then pooled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segmentry.cluster.arrays import Floats
from segmentry.forecast.likelihood import logistic

_RIDGE = 40.0


@dataclass(frozen=True)
class Quadratic:
    """A log-likelihood near its peak: `slope @ b - b @ curvature @ b / 2`. Periods add up."""

    slope: Floats
    curvature: Floats


def regress(
    signs: Floats, outcome: Floats, offset: Floats, weights: Floats | None = None
) -> Quadratic:
    """Poisson with these `weights`, or logistic without. `signs` is (signs, customers).

    The period has an intercept of its own, so how busy it was does not reach the coefficients.
    """
    means = signs.sum(axis=1, keepdims=True) / max(len(outcome), 1)
    design = np.vstack([np.ones(len(outcome)), signs - means])
    ridge = np.r_[1.0, np.full(len(signs), _RIDGE)]
    coefficients = np.zeros(len(design))
    for _ in range(20):  # Newton's method.
        linear = offset + np.einsum("j,ji->i", coefficients, design)
        if weights is None:
            mean = logistic(linear)
            residual, variance = outcome - mean, mean * (1 - mean)
        else:
            mean = np.exp(linear)
            residual, variance = weights * (outcome - mean), weights * mean
        curvature = _weighted_products(design, variance) + np.diag(ridge)
        gradient = np.einsum("ji,i->j", design, residual) - ridge * coefficients
        step = np.linalg.solve(curvature, gradient)
        coefficients += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.02:
            break
    # The Schur complement takes the intercept out.
    rest = curvature[1:, 1:] - np.outer(curvature[0, 1:], curvature[0, 1:]) / curvature[0, 0]
    return Quadratic(rest @ coefficients[1:], rest - np.diag(ridge[1:]))


def pooled(periods: Sequence[Quadratic]) -> Floats:
    """The coefficients for all periods. They shrink to 0 if they gain no more than chance would."""
    curvature = np.sum([period.curvature for period in periods], axis=0)
    slope = np.sum([period.slope for period in periods], axis=0)
    inverse = np.linalg.inv(curvature + _RIDGE * np.eye(len(slope)))
    gain, by_chance = slope @ inverse @ slope, np.trace(inverse @ curvature)
    return np.asarray(inverse @ slope * (1 - by_chance / gain if gain > by_chance else 0))


def _weighted_products(design: Floats, weights: Floats) -> Floats:
    """`design * weights @ design.T`, but without BLAS, whose sums depend on its threads."""
    products = np.empty((len(design), len(design)))
    for j, row in enumerate(design):
        products[j, j:] = products[j:, j] = np.einsum("ki,i->k", design[j:], row * weights)
    return products
