"""Retention and revenue by month of first purchase."""

from datetime import date, timedelta

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from segmentry.cluster.arrays import Floats, Ints
from segmentry.cluster.compiling import kernel
from segmentry.sources.dated_amounts import flattened
from segmentry.sql import Row


def cohort_rows(roster: pa.Table, first_date: date, as_of: date) -> list[Row]:
    """The rows of `cohorts` for one market, whose roster has its customers' orders."""
    starts, orders = flattened(roster)
    if not len(orders):
        return []
    day, amount, is_purchase = (np.asarray(own) for own in orders.flatten())
    first_day = int(day.min())
    calendar = np.arange(first_day, day.max() + 1).astype("datetime64[D]")
    months, month_of = np.unique(calendar.astype("datetime64[M]"), return_inverse=True)
    # Whole numbers of the finest unit whose sums a double still holds exactly.
    scale = 10.0 ** (15 - np.ceil(np.log10(np.abs(amount).sum() or 1)))
    columns = starts, day, amount, is_purchase
    sums = np.zeros((len(months), len(months), 2))
    _add_up(*columns, first_day, month_of, scale, sums)

    is_month_end = (as_of + timedelta(days=1)).day == 1
    rows = []
    for place in np.flatnonzero(sums[:, 0, 0]):
        cohort = months[place].item()
        last_age = (as_of.year - cohort.year) * 12 + as_of.month - cohort.month
        by_age = sums[place].tolist() + [[0, 0]] * last_age
        rows += [
            {
                "cohort": cohort,
                "age": age,
                "customers": int(by_age[0][0]),
                "buyers": int(buyers),
                "revenue": float(units / scale),
                "is_unfinished": age == last_age and not is_month_end,
                "is_first": cohort == first_date.replace(day=1),
            }
            for age, (buyers, units) in enumerate(by_age[: last_age + 1])
        ]
    return rows


@kernel
def _add_up(
    starts: Ints,
    day: Ints,
    amount: Floats,
    is_purchase: NDArray[np.bool_],
    first_day: int,
    month_of: Ints,
    scale: float,
    sums: Floats,
) -> None:
    """Adds into `sums`, which is (cohort, age, 2): the buyers, and the money times `scale`.

    Customer i has the orders from `starts[i]` to `starts[i + 1]`, by day. `month_of` is for the
    days from `first_day` on.
    """
    for customer in range(len(starts) - 1):
        first, end = starts[customer], starts[customer + 1]
        while first < end and not is_purchase[first]:
            first += 1
        if first == end:
            continue
        cohort, last_age = month_of[day[first] - first_day], -1
        for row in range(starts[customer], end):
            # Money from before the first purchase, such as a sale that was refunded, is of age 0.
            age = month_of[day[row] - first_day] - cohort if row > first else 0
            sums[cohort, age, 1] += np.rint(amount[row] * scale)
            if is_purchase[row] and age != last_age:
                sums[cohort, age, 0] += 1
                last_age = age
