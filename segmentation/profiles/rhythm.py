"""How long customers leave between orders, which says what a long silence is in this business.

A hundred days without an order is three missed renewals of a monthly plan, and nothing at all for
those who give once a year.
"""

import numpy as np

from segmentry.measures.builtin import FREQUENCY, RECENCY, TENURE
from segmentry.profiles.population import AssignedMarket, Floats, Indices, thinned

SAMPLE = 2000
FEWEST = 10
"""The repeat customers from whom a gap is taken to hold for others too."""
_NEEDED = (FREQUENCY.name, RECENCY.name, TENURE.name)


def own_gaps(orders: Floats, recency: Floats, tenure: Floats, window_days: int | None) -> Floats:
    """Each customer's mean days between orders, or NaN for one who has bought only once."""
    gaps = np.where(orders > 1, (tenure - recency) / np.maximum(orders - 1, 1), np.nan)
    if window_days:  # It hides the earlier orders of older customers.
        gaps = np.where(tenure < window_days, gaps, window_days / np.maximum(orders, 1))
    return gaps


def usual_gaps(
    population: AssignedMarket, members: dict[int, Indices], columns: dict[str, str]
) -> dict[int, float]:
    """Each segment's median days between orders. `columns` are named by their meaning.

    A segment in which most bought once has no gap of its own, and takes that of all customers.
    """
    if not columns.keys() >= set(_NEEDED):
        return {}
    groups = {id_: thinned(rows, SAMPLE) for id_, rows in members.items() if id_ and len(rows)}
    rows = np.concatenate([*groups.values()])
    orders, recency, tenure = (population.column(columns[meaning], rows) for meaning in _NEEDED)
    gaps = own_gaps(orders, recency, tenure, population.window_days)

    is_known = np.isfinite(gaps)
    sizes = [len(own) for own in groups.values()]
    ids = np.repeat([*groups], sizes)
    weights = np.repeat([len(members[id_]) / len(own) for id_, own in groups.items()], sizes)
    usual = {}
    if is_known.sum() >= FEWEST:
        overall = np.quantile(gaps[is_known], 0.5, weights=weights[is_known], method="inverted_cdf")
        usual = dict.fromkeys(groups, float(overall))
    for id_, size in zip(groups, sizes, strict=True):
        if 2 * len(own := gaps[is_known & (ids == id_)]) >= size:
            usual[id_] = float(np.median(own))
    return usual
