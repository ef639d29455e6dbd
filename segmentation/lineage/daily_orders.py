"""A source's orders day by day, and finding the stretch of days in which something is amiss."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.model.scaling import Floats


@dataclass(frozen=True)
class DailyOrders:
    """The arrays have an entry for every day from `first` on, with or without orders."""

    first: date
    orders: Floats
    """Cancelled ones included."""
    paid: Floats
    revenue: Floats
    log_sum: Floats
    """The sum of the logs of the paid orders' amounts. One giant order hardly moves it."""

    @classmethod
    def of(cls, rows: pa.Table) -> Self:
        """From rows of sql/marts/daily_orders.sql, of which there is at least one."""
        first = pc.min(rows["day"]).as_py()
        places = pc.days_between(first, rows["day"]).to_numpy()

        def by_day(column: str) -> Floats:
            sums = np.bincount(places, rows[column].cast(pa.float64(), safe=False).to_numpy())
            return sums.astype(np.float64)

        logs = by_day("log_thousandths") / 1000
        return cls(first, by_day("orders"), by_day("paid_orders"), by_day("revenue"), logs)

    def __len__(self) -> int:
        return len(self.orders)

    @property
    def last(self) -> date:
        return self.first + timedelta(len(self) - 1)

    @property
    def mean_logs(self) -> Floats:
        """0 on a day without a paid order."""
        return self.log_sum / np.maximum(self.paid, 1)

    @property
    def mean_log(self) -> float:
        return float(self.log_sum.sum() / max(self.paid.sum(), 1))

    @property
    def typical_order(self) -> float:
        """The geometric mean."""
        return float(np.exp(self.mean_log))

    @property
    def dates(self) -> str:
        return f"on {self.first}" if len(self) == 1 else f"from {self.first} to {self.last}"

    def between(self, first: date, last: date) -> "DailyOrders":
        """These days, both ends included. Those outside the source have no orders."""
        places = np.arange((first - self.first).days, (last - self.first).days + 1)
        is_known = (places >= 0) & (places < len(self))

        def taken(values: Floats) -> Floats:
            found = np.zeros(len(places))
            found[is_known] = values[places[is_known]]
            return found

        return DailyOrders(first, *map(taken, (self.orders, self.paid, self.revenue, self.log_sum)))

    def during(self, stretch: "Stretch") -> "DailyOrders":
        return self.between(*(self.first + timedelta(i) for i in (stretch.start, stretch.stop - 1)))

    def stored_rows(self) -> pa.Table:
        """The rows of the table `daily_orders`."""
        places = np.flatnonzero((self.orders > 0) | (self.revenue != 0))
        return pa.table(
            {
                "day": np.datetime64(self.first) + places,
                "orders": self.orders[places].astype(np.int64),
                "paid_orders": self.paid[places].astype(np.int64),
                "revenue": self.revenue[places],
                "typical_order": pa.array(
                    np.exp(self.mean_logs[places]), mask=self.paid[places] == 0
                ),
            }
        )


@dataclass(frozen=True)
class Stretch:
    """Consecutive days, as a slice's bounds, and the sum of their scores."""

    start: int
    stop: int
    score: float


def highest_stretch(scores: Floats) -> Stretch:
    """The shortest run of days whose scores add up to the most (a maximum subarray)."""
    sums = np.concatenate([[0.0], np.cumsum(scores)])
    stop = int(np.argmax(sums - np.minimum.accumulate(sums)))
    start = stop - int(np.argmin(sums[stop::-1]))
    return Stretch(start, stop, float(sums[stop] - sums[start]))
