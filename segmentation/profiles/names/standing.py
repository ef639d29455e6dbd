"""What each customer is worth, and where they stand in their own rhythm of buying."""

from functools import cached_property

import numpy as np

from segmentry.measures.builtin import FREQUENCY, RECENCY, SPENDING, TENURE
from segmentry.model.scaling import Floats, typical_gap
from segmentry.profiles.names.claims import Flags, SortedCustomers
from segmentry.profiles.rhythm import own_gaps

ASSUMED_GAP = 60
"""The days between orders in a source that cannot tell, for want of tenure or repeat customers."""
NEVER_LATE, NEVER_GONE = 30, 120
"""Days of silence that are no sign of slipping, and of having gone, at any rhythm."""
NEW = 90


class Standing:
    """A flag for each customer on each count. A flag that needs an unknown measure is false."""

    def __init__(
        self, membership: SortedCustomers, columns: dict[str, str], window_days: int | None
    ) -> None:
        """`columns` are named by their meaning."""
        self.spending, self.orders, self.recency, self.tenure = (
            membership.column(columns.get(measure.name))
            for measure in (SPENDING, FREQUENCY, RECENCY, TENURE)
        )
        self.is_dated = RECENCY.name in columns
        self._own_gaps = own_gaps(self.orders, self.recency, self.tenure, window_days)
        usual = typical_gap(self.orders, self.recency, self.tenure, window_days=window_days)
        self._shop_gap = usual or ASSUMED_GAP

    @cached_property
    def gap(self) -> Floats:
        """The usual days between orders. A few orders in quick succession do not make a rhythm, so
        a gap below the shop's is averaged with one gap of the shop's.
        """
        own = np.where(np.isnan(self._own_gaps), self._shop_gap, self._own_gaps)
        return own + np.maximum(self._shop_gap - own, 0) / np.fmax(self.orders, 1)

    @cached_property
    def repeats(self) -> Flags:
        """With --window-days, a single order may follow others, and tenure gives that away."""
        return (self.orders >= 2) | (self.tenure > self.recency)

    @cached_property
    def bought_once(self) -> Flags:
        once: Flags = self.orders == 1
        return once & ~self.repeats

    @cached_property
    def buys_often(self) -> Flags:
        return self.orders >= max(3, _quantile(self.orders, 0.25))

    @cached_property
    def is_new(self) -> Flags:
        """In a short history everyone's first order is recent, so it must be in the last third."""
        return self.tenure <= min(NEW, _quantile(self.tenure, 1) / 3)

    @cached_property
    def is_active(self) -> Flags:
        allowed = np.where(self.bought_once, self.gap, 2 * self.gap)
        return (self.recency <= np.maximum(allowed, NEVER_LATE)) & ~self.is_gone

    @cached_property
    def may_be_active(self) -> Flags:
        """Without dates, spending and orders alone decide."""
        return self.is_active | (not self.is_dated)

    @cached_property
    def is_late(self) -> Flags:
        return (self.recency > np.maximum(self.gap, NEVER_LATE)) | self.is_gone

    @cached_property
    def is_gone(self) -> Flags:
        longest = max(365, 2 * self._shop_gap)
        return self.recency > np.clip(3 * self.gap, NEVER_GONE, longest)

    @cached_property
    def median_spending(self) -> float:
        return _quantile(self.spending, 0.5)

    @cached_property
    def is_low_value(self) -> Flags:
        return self.spending < self.median_spending

    @cached_property
    def is_high_value(self) -> Flags:
        """In the top third, and by a margin that matters where all spend much the same."""
        return self.spending > max(_quantile(self.spending, 2 / 3), 1.5 * self.median_spending)

    @cached_property
    def is_mid_value(self) -> Flags:
        low, high = (_quantile(self.spending, share) for share in (0.25, 0.75))
        return (self.spending >= low) & (self.spending <= high)


def _quantile(values: Floats, share: float) -> float:
    known = values[np.isfinite(values)]
    return float(np.quantile(known, share)) if len(known) else np.nan
