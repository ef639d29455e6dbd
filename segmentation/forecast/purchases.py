"""Customers' purchases by day, and what they add up to at a cut.

Days are counted from 1970-01-01. A cut is the last day that a forecast may see.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segmentry.cluster.arrays import Floats, Ints
from segmentry.forecast import kernels


@dataclass(frozen=True)
class Histories:
    """One entry for each customer who had bought by `cut`."""

    cut: int
    rows: Ints
    """Their places among all customers."""
    repeats: Ints
    """Purchase days after the first."""
    orders: Floats
    first: Ints
    last: Ints
    spent: Floats
    """Net of refunds, and at least 0."""
    first_spent: Floats
    """The part of `spent` that is from the first purchase day."""
    log_gaps: Floats
    """The sum of the logs of the days between purchases."""
    squared_log_gaps: Floats
    weighted_repeats: Floats
    """(m, customers): the repeats, weighted in m ways by how long ago they were."""


@dataclass(frozen=True)
class PeriodTotals:
    """What each of some customers did in a period."""

    days: Floats
    orders: Floats
    spending: Floats


@dataclass(frozen=True)
class Purchases:
    """One row a customer and day. Customer i has those from `starts[i]` to `starts[i + 1]`.

    A refund stays on its own day, in a row that may have no orders. So the rows up to a cut do
    not depend on anything later.
    """

    starts: NDArray[np.int64]
    day: NDArray[np.int32]
    orders: NDArray[np.int32]
    amount: Floats

    @classmethod
    def from_sorted(cls, starts: ArrayLike, day: ArrayLike, amount: ArrayLike) -> Self:
        """From one row an order, sorted by customer, day and amount. `starts` begins with 0."""
        offsets, days = np.array(starts, np.int64), np.array(day, np.int32)
        orders, amounts = np.empty_like(days), np.array(amount, np.float64)
        kernels.merge_days(offsets, days, orders, amounts)
        return cls(offsets, days[: offsets[-1]], orders[: offsets[-1]], amounts[: offsets[-1]])

    @classmethod
    def from_orders(cls, customer: Ints, day: Ints, amount: Floats) -> Self:
        """From one row an order, in any order. Customers are numbered from 0."""
        order = np.lexsort((amount, day, customer))
        return cls.from_sorted(np.r_[0, np.bincount(customer).cumsum()], day[order], amount[order])

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def customer(self) -> Ints:
        """Whose each row is."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def take(self, customers: Ints) -> "Purchases":
        counts = np.diff(self.starts)[customers]
        starts = np.r_[0, counts.cumsum()]
        rows = np.arange(starts[-1]) + np.repeat(self.starts[customers] - starts[:-1], counts)
        return Purchases(starts, self.day[rows], self.orders[rows], self.amount[rows])

    def block(self, customers: slice) -> "Purchases":
        """A run of consecutive customers. Nothing is copied."""
        starts = self.starts[customers.start : customers.stop + 1]
        return Purchases(starts, self.day, self.orders, self.amount)

    def days_of_history(self, cut: int) -> int:
        """Days from the first purchases to the cut. A few stray early dates do not count."""
        days = self.day[(self.orders > 0) & (self.day <= cut)]
        strays = len(days) // 500
        return cut + 1 - int(np.partition(days, strays)[strays]) if len(days) else 0

    def histories(self, cut: int, weights: Floats) -> Histories:
        """`weights` is (days before the cut, m)."""
        sums = np.zeros((kernels.WEIGHTED + weights.shape[1], len(self)))
        kernels.summarize(self.starts, self.day, self.orders, self.amount, cut, weights, sums)
        rows = np.flatnonzero(sums[kernels.DAYS])
        sums = sums.take(rows, axis=1)
        spent = np.maximum(sums[kernels.SPENT], 0)
        return Histories(
            cut,
            rows,
            repeats=sums[kernels.DAYS].astype(np.int64) - 1,
            orders=sums[kernels.ORDERS],
            first=sums[kernels.FIRST].astype(np.int64),
            last=sums[kernels.LAST].astype(np.int64),
            spent=spent,
            first_spent=np.clip(sums[kernels.FIRST_SPENT], 0, spent),
            log_gaps=sums[kernels.LOG_GAPS],
            squared_log_gaps=sums[kernels.SQUARED_LOG_GAPS],
            weighted_repeats=sums[kernels.WEIGHTED :],
        )

    def totals(self, customers: Ints, after: int, days: int) -> PeriodTotals:
        """What these customers did in the `days` that follow the day `after`."""
        rows = np.flatnonzero((self.day > after) & (self.day <= after + days))

        def total(values: ArrayLike) -> Floats:
            return np.bincount(self.customer[rows], values, len(self))[customers].astype(float)

        orders = self.orders[rows]
        return PeriodTotals(total(orders > 0), total(orders), total(self.amount[rows]))
