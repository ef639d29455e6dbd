"""The other algorithms, behind one call that returns what `sweep` returns for a K."""

from typing import Any

from segmentry.cluster import minibatch, soft
from segmentry.cluster.checks import as_count, as_seed, check_distinct
from segmentry.cluster.fit import Fit, Stopping
from segmentry.cluster.medoids import find_medoids
from segmentry.cluster.prepared import prepare
from segmentry.cluster.search import MAX_ITER
from segmentry.cluster.successive_halving import SearchPlan
from segmentry.errors import InputError

_TOLERANCES = {"minibatch": minibatch.TOL, "soft": soft.TOL, "fuzzy": soft.TOL, "kmedoids": 0.0}
VARIANTS = tuple(_TOLERANCES)


def fit_variant(
    name: str,
    X: Any,
    k: int,
    *,
    random_state: Any = 0,
    n_init: int = 10,
    time_limit: float | None = None,
) -> Fit:
    """Whatever placed the centres, the labels are the nearest and `wcss` is their WCSS."""
    if name not in VARIANTS:
        raise InputError(f"There is no algorithm {name!r}. Choose from {', '.join(VARIANTS)}.")
    stopping = Stopping.checked(MAX_ITER, time_limit, _TOLERANCES[name])
    plan = SearchPlan(as_seed(random_state), as_count(n_init, "n_init"), stopping)
    data = prepare(X)
    check_distinct(as_count(k, "K"), data.distinct)
    if name == "minibatch":
        fit = minibatch.fit_minibatch(data, k, plan, minibatch.BATCH_SIZE)
    elif name == "kmedoids":
        found = find_medoids(data, k, plan, "euclidean")
        centers = data.points[found.positions]
        fit = Fit.of_centers(data.points, data.weights, centers, found.n_iter, found.stop_reason)
    else:
        fit = soft.fit_shared(data, k, plan, fuzzy=name == "fuzzy")[0]
    fit.warn_if_capped()
    return fit.for_rows(data.inverse)
