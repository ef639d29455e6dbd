"""How often customers buy, and when they stop: the modified beta-geometric/NBD model.

Each customer buys at random at a rate of their own, which is Gamma(r, alpha) across customers.
After every purchase, the first included, they leave with a chance that is Beta(a, b).
Batislam, Denizel and Filiztekin (2007).

Throughout, `repeats` counts the purchase days after the first, `active` is the time from the first
to the last, and `age` is the time from the first to the cut.
"""

from dataclasses import astuple, dataclass

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.forecast.likelihood import dot, logistic, maximize

DROPOUT_GUESS = (1.0, 3.0)
_NODES = 5


@dataclass(frozen=True)
class MbgNbd:
    r: float
    alpha: float
    a: float
    b: float

    def rate(self, repeats: Ints, age: Floats) -> Floats:
        """The purchases in a unit of time of a customer who has not left."""
        return (self.r + repeats) / (self.alpha + age)

    def alive(self, repeats: Ints, active: Floats, age: Floats) -> Floats:
        """The chance of not having left."""
        log_silence = (self.r + repeats) * np.log((self.alpha + active) / (self.alpha + age))
        return logistic(log_silence + np.log((self.b + repeats) / self.a))

    def chance_if_alive(self, repeats: Ints, age: Floats, horizon: float) -> Floats:
        """The chance of a purchase within the horizon."""
        return np.asarray(-np.expm1(-(self.r + repeats) * np.log1p(horizon / (self.alpha + age))))

    def purchases_if_alive(self, repeats: Ints, age: Floats, horizon: Floats | float) -> Floats:
        """The expected purchases within the horizon.

        The closed form has a hypergeometric function that is slow, and overflows for frequent
        buyers. This integrates over the chance of leaving instead.
        """
        distinct = np.flatnonzero(np.bincount(repeats))
        which = np.searchsorted(distinct, np.arange(repeats.max(initial=0) + 1))[repeats]
        nodes, weights = _beta_quadrature(self.a, self.b + distinct + 1)
        shape, reach = -(self.r + repeats), horizon / (self.alpha + age)
        total = np.zeros(len(repeats))
        for leaving, weight in zip(nodes, weights / nodes, strict=True):
            total -= weight[which] * np.expm1(shape * np.log1p(leaving[which] * reach))
        return total


def fit_mbg_nbd(repeats: Ints, active: Floats, age: Floats, start: MbgNbd | None = None) -> MbgNbd:
    from scipy.special import digamma, gammaln

    customers, having = len(repeats), np.bincount(repeats).astype(float)
    counts, x = np.arange(len(having), dtype=float), repeats.astype(float)

    def log_likelihood(parameters: Floats) -> tuple[float, Floats]:
        r, alpha, a, b = parameters
        shape, to_cut, to_last = r + x, alpha + age, alpha + active
        log_to_cut = np.log(to_cut)
        log_silence = log_to_cut - np.log(to_last)
        leaving = weigh_dropout(a, b, repeats, shape * log_silence)
        value = (
            dot(having, gammaln(r + counts))
            + customers * (r * np.log(alpha) - gammaln(r))
            - dot(shape, log_to_cut)
        )
        by_r = (
            dot(having, digamma(r + counts))
            + customers * (np.log(alpha) - digamma(r))
            - log_to_cut.sum()
            + dot(leaving.gone, log_silence)
        )
        by_alpha = customers * r / alpha - dot(
            shape, (1 - leaving.gone) / to_cut + leaving.gone / to_last
        )
        return value + leaving.log_likelihood, np.array([by_r, by_alpha, *leaving.gradient])

    # One imagined gap of 60 keeps the guess sane where the history is a day or two.
    guess = (1.0, (age.sum() + 60) / (repeats.sum() + 1), *DROPOUT_GUESS)
    return MbgNbd(*maximize(log_likelihood, guess, customers, astuple(start) if start else None))


@dataclass(frozen=True)
class DropoutTerms:
    """The part of a likelihood that depends on the Beta(a, b) chance of leaving."""

    log_likelihood: float
    gradient: Floats
    """By a and by b."""
    gone: Floats
    """Each customer's chance of having left."""


def weigh_dropout(a: float, b: float, repeats: Ints, surprise: Floats) -> DropoutTerms:
    """`surprise` is minus the log of the chance of each customer's silence, had they stayed."""
    from scipy.special import digamma, gammaln

    having = np.bincount(repeats).astype(float)
    stays = b + np.arange(len(having))
    odds = surprise + np.log(a / stays)[repeats]
    small = np.exp(-np.abs(odds))
    gone = np.where(odds > 0, 1, small) / (1 + small)
    staying = gammaln(stays + 1) - gammaln(a + stays + 1) + gammaln(a + b) - gammaln(b)
    by_both = digamma(a + b) - digamma(a + stays + 1)
    by_b = dot(having, by_both + digamma(stays + 1) - digamma(b)) - dot(gone, 1 / (b + repeats))
    return DropoutTerms(
        dot(having, staying) + float((np.maximum(odds, 0) + np.log1p(small)).sum()),
        np.array([dot(having, by_both) + gone.sum() / a, by_b]),
        gone,
    )


def _beta_quadrature(a: float, b: Floats) -> tuple[Floats, Floats]:
    """Gauss nodes and weights for Beta(a, b), each (nodes, len(b)), by Golub and Welsch (1969).

    The Jacobi matrix is L times its transpose, where L has two diagonals. Their squares, read in
    turn, are the terms of the distribution's continued fraction.
    """
    j, b = np.arange(_NODES), b[:, None]
    total = a + b + 2 * j
    main = (a + j) * (a + b + j - 1) / ((total - 1) * total)
    below = (j + 1) * (b + j) / (total * (total + 1))
    factor = np.zeros((len(b), _NODES, _NODES))
    factor[:, j, j], factor[:, j[1:], j[:-1]] = np.sqrt(main), np.sqrt(below[:, :-1])
    nodes, vectors = np.linalg.eigh(factor @ factor.mT)
    return np.maximum(nodes.T, 1e-300), vectors[:, 0].T ** 2
