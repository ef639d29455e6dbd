"""Maximum likelihood for positive parameters, with a prior that only acts far from a guess."""

from collections.abc import Callable, Sequence

import numpy as np

from segmentry.cluster.arrays import Floats, Ints

# The prior is flat within this distance of the guess, in logs, and Gaussian beyond. So a shop with
# an ordinary optimum gets exactly that. Where nobody drops out or all pay the same, the likelihood
# rises for ever, and the prior or the bound stops it.
_FLAT = 2.0
_BOUND = 9.0


def maximize(
    log_likelihood: Callable[[Floats], tuple[float, Floats]],
    guess: Sequence[float],
    observations: float,
    start: Sequence[float] | None = None,
) -> list[float]:
    """The best parameters. `log_likelihood` gives its value and its gradient."""
    # Here and in the other fits, SciPy loads late: it takes 0.2 s, and scoring does not need it.
    from scipy.optimize import minimize

    center, scale = np.log(guess), max(observations, 1)

    def loss(logs: Floats) -> tuple[float, Floats]:
        parameters = np.exp(logs)
        value, gradient = log_likelihood(parameters)
        excess = logs - np.clip(logs, center - _FLAT, center + _FLAT)
        return (dot(excess, excess) / 2 - value) / scale, (excess - gradient * parameters) / scale

    best = minimize(
        loss,
        center if start is None else np.log(start),
        jac=True,
        method="L-BFGS-B",
        bounds=np.column_stack([center - _BOUND, center + _BOUND]),
        options={"ftol": 1e-11, "gtol": 2e-6, "maxiter": 200},
    )
    return [float(value) for value in np.exp(best.x)]


def dot(left: Floats | Ints, right: Floats | Ints) -> float:
    """`left @ right`, but without BLAS, whose sums depend on its number of threads."""
    return float(np.einsum("i,i->", left, right))


def logistic(logits: Floats) -> Floats:
    """Several times faster than SciPy's `expit`, because NumPy's `exp` is vectorized."""
    return np.asarray(1 / (1 + np.exp(np.minimum(-logits, 700))))


def logit(chances: Floats) -> Floats:
    return np.asarray(np.log(chances / (1 - chances)))
