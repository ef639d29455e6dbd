"""How much customers spend on a purchase day: the Gamma-Gamma model.

A customer's amounts are Gamma(p, v), and v is Gamma(q, gamma) across customers.
Fader, Hardie and Lee (2005).
"""

from dataclasses import dataclass

import numpy as np

from segmentry.cluster.arrays import Floats, Ints
from segmentry.forecast.likelihood import dot, maximize


@dataclass(frozen=True)
class GammaGamma:
    p: float
    q: float
    """Above 1, so that the mean amount is finite."""
    gamma: float

    def value(self, purchases: Ints, spent: Floats) -> Floats:
        """The expected amount of the next purchase: the customer's mean, drawn to the shop's."""
        return np.asarray(self.p * (self.gamma + spent) / (self.p * purchases + self.q - 1))


def fit_gamma_gamma(purchases: Ints, spent: Floats) -> GammaGamma:
    """From each customer's number of purchases and their sum. Sums of 0 are left out."""
    from scipy.special import digamma, gammaln

    purchases, spent = purchases[spent > 0], spent[spent > 0]
    customers, having = len(spent), np.bincount(purchases)[1:].astype(float)
    counts, x = np.arange(1.0, len(having) + 1), purchases.astype(float)
    log_spent = dot(x, np.log(spent))

    def log_likelihood(parameters: Floats) -> tuple[float, Floats]:
        p, q, gamma = parameters[0], parameters[1] + 1, parameters[2]
        pooled = gamma + spent
        log_pooled = np.log(pooled)
        with_p = log_spent - dot(x, log_pooled)
        with_q = customers * np.log(gamma) - log_pooled.sum()
        value = dot(having, gammaln(p * counts + q) - gammaln(p * counts) - gammaln(q))
        both = digamma(p * counts + q)
        gradient = (
            dot(having, counts * (both - digamma(p * counts))) + with_p,
            dot(having, both - digamma(q)) + with_q,
            customers * q / gamma - dot(p * x + q, 1 / pooled),
        )
        return value + p * with_p + q * with_q, np.array(gradient)

    typical = float(np.median(spent / purchases)) if customers else 1e-9
    p, above_one, gamma = maximize(log_likelihood, (3.0, 3.0, typical), customers)
    return GammaGamma(p, above_one + 1, gamma)
