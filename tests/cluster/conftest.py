import os
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture(scope="session")
def cloud():
    """Skewed, overlapping rows with many repeated values."""

    def make(n, d, seed=0):
        rng = np.random.default_rng(seed)
        level = rng.normal(size=(n, 1)) + rng.normal(size=(n, d))
        return np.log1p(np.round(np.exp(1 + 0.7 * level), 1))

    return make


@pytest.fixture(scope="session")
def squared():
    """The (rows, k) squared distances, summed in column order."""

    def distances(X, centers):
        return sum((X[:, None, j] - centers[None, :, j]) ** 2 for j in range(X.shape[1]))

    return distances


@pytest.fixture(scope="session")
def assert_fixed_point(squared):
    def check(X, centers, labels, wcss, weights=None):
        weights = np.ones(len(X)) if weights is None else weights
        distances = squared(X, centers)
        assert np.array_equal(labels, distances.argmin(axis=1))
        means = [np.average(X[labels == c], 0, weights[labels == c]) for c in range(len(centers))]
        np.testing.assert_allclose(centers, means, rtol=1e-11, atol=1e-13 * np.median(np.abs(X)))
        assert wcss == pytest.approx(weights @ distances.min(axis=1), rel=1e-10)

    return check


@pytest.fixture(scope="session")
def benchmark_data(shared):
    def read(name):
        folder = shared / "benchmarks"
        if (folder / f"{name}.csv").exists():
            return np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1)
        return np.loadtxt(next(folder.glob(f"*/{name}.data.gz")))

    return read


@pytest.fixture(scope="session")
def python():
    """Runs a script in a new interpreter, and returns what it printed."""

    def run(script, **environment):
        command = [sys.executable, "-c", script]
        environment = os.environ | {name: str(value) for name, value in environment.items()}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
