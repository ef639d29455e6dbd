"""What the rows of a status show of its meaning, whatever its word."""

from collections.abc import Sequence
from dataclasses import dataclass

from segmentry.sources.orders.line_table import LineTable


@dataclass(frozen=True)
class EarlierSales:
    """Orders that may be refunds. A refund is hardly ever its customer's first order."""

    orders: int
    first_of_customer: int
    first_by_chance: float
    """How many would be their customer's first if they were sales like any other."""
    matched: int
    """Those that follow a sale to their customer with the same order id or amount."""
    simultaneous: int
    """Those in the same order as a sale, and at its time, as the legs of a journey are."""

    @property
    def are_sales(self) -> bool:
        return self.first_of_customer >= max(3, self.first_by_chance / 2)

    @property
    def are_refunds(self) -> bool:
        return self.orders > 0 and self.first_of_customer <= self.first_by_chance / 5

    @property
    def are_matched(self) -> bool:
        return self.matched > self.orders / 2

    @property
    def are_simultaneous(self) -> bool:
        return self.simultaneous > max(self.orders / 2, 4)


@dataclass(frozen=True)
class Cancellations:
    """Orders marked as cancelled. An order is cancelled by itself, and within days."""

    repeats: int
    """Those whose customer had ordered on an earlier day."""
    after_cancelled: int
    """Those of them whose customer's last order is marked too..."""
    with_its_date: int
    """...and with the same date of cancellation."""
    typical_days: float | None
    """The median time from an order to its cancellation."""

    @property
    def share_dates(self) -> bool:
        is_late = (self.typical_days or 0) > 14
        return is_late and self.with_its_date >= max(2, 0.6 * self.repeats)

    @property
    def span_orders(self) -> bool:
        is_prompt = self.typical_days is not None and self.typical_days <= 14
        return self.share_dates or (
            not is_prompt and self.after_cancelled >= max(10, 0.9 * self.repeats)
        )

    @property
    def come_late(self) -> bool:
        return (self.typical_days or 0) > 60


def earlier_sales(
    lines: LineTable, statuses: Sequence[str], are_negative: bool = False
) -> EarlierSales:
    """For the rows of some statuses that are above zero, or below it with an id of their own."""
    return EarlierSales(
        *lines.row("probes/earlier_sales", suspects=statuses, are_negative=are_negative)
    )


def cancellations(lines: LineTable, statuses: Sequence[str], is_dated: bool) -> Cancellations:
    return Cancellations(*lines.row("probes/cancellations", suspects=statuses, is_dated=is_dated))
