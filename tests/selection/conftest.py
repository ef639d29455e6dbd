import numpy as np
import pytest


@pytest.fixture(scope="session")
def public_set(shared):
    """Loads a set in ../shared/data/benchmarks by name."""

    def load(name):
        if name == "ruspini":
            return np.genfromtxt(shared / "benchmarks/ruspini.csv", delimiter=",")[1:]
        return np.loadtxt(next(shared.glob(f"benchmarks/*/{name}.data.gz")))

    return load


@pytest.fixture(scope="session")
def groups():
    """Draws unit Gaussian groups of the given sizes, on cells of a grid. Gives rows and labels."""

    def draw(sizes, d=2, apart=8.0, seed=0):
        rng = np.random.default_rng(seed)
        cells = rng.choice(4**d, len(sizes), replace=False)
        centers = apart * np.column_stack(np.unravel_index(cells, [4] * d))
        labels = np.repeat(np.arange(len(sizes)), sizes)
        return centers[labels] + rng.normal(size=(len(labels), d)), labels

    return draw


@pytest.fixture(scope="session")
def shop():
    """Draws a continuum of customers: spending, orders and recency, logged and z-scored."""

    def draw(n, seed=0, one_time=0.4, order_spread=0.7):
        rng = np.random.default_rng(seed)
        orders = rng.geometric(one_time, n)
        spending = orders * rng.lognormal(4, order_spread, n)
        X = np.log([spending, orders, 1 + np.floor(rng.exponential(150 / orders))]).T
        return (X - X.mean(axis=0)) / X.std(axis=0)

    return draw
