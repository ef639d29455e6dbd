"""Seeded matrices of any size, of three kinds."""

import numpy as np
from numpy.typing import NDArray


def customers(n: int, d: int, seed: int = 0) -> NDArray[np.float64]:
    """Skewed, overlapping and full of repeated values, then logged and z-scored as a run would.

    The columns cycle through money in cents, a count of orders and whole days. All depend on a
    customer's engagement, and on a few tastes.
    """
    rng = np.random.default_rng(seed)
    engagement, tastes = rng.normal(size=n), rng.normal(size=(n, 3))
    X = np.empty((n, d))
    for j in range(d):
        level = 0.8 * engagement + (tastes @ rng.normal(0, 0.35, 3) if j >= 3 else 0)
        if j % 3 == 0:
            X[:, j] = np.round(np.exp(5 + level + rng.normal(0, 0.7, n)), 2)
        elif j % 3 == 1:
            X[:, j] = 1 + rng.poisson(np.exp(0.3 + level))
        else:
            X[:, j] = np.minimum(np.floor(rng.exponential(90 * np.exp(-0.7 * level))), 730)
    X = np.log1p(X)
    return (X - X.mean(axis=0)) / X.std(axis=0)


def blobs(n: int, d: int, seed: int = 0, groups: int = 8) -> NDArray[np.float64]:
    """Gaussian groups of unequal size and spread."""
    rng = np.random.default_rng(seed)
    group = rng.choice(groups, n, p=rng.dirichlet(np.full(groups, 4.0)))
    centers, spreads = rng.uniform(-8, 8, (groups, d)), rng.uniform(0.7, 1.5, (groups, 1))
    return centers[group] + spreads[group] * rng.normal(size=(n, d))


def uniform(n: int, d: int, seed: int = 0) -> NDArray[np.float64]:
    return np.random.default_rng(seed).random((n, d))


KINDS = {"customers": customers, "blobs": blobs, "uniform": uniform}
