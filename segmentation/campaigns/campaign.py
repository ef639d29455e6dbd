"""A campaign: whom it is for, when its test runs, and how large its groups are."""

from dataclasses import dataclass
from datetime import date, timedelta

# A shop may sell nothing over a weekend, so an export of the campaign's days can start this late.
_QUIET_DAYS = timedelta(3)


@dataclass(frozen=True)
class Campaign:
    """A row of the table `campaigns`, whose comments explain the fields."""

    campaign: str
    first_day: date
    days: int
    audience: str
    segments: str | None
    condition: str | None
    holdout_share: float
    contacted: int
    held_out: int
    detectable_lift: float | None
    expected_spending: float | None
    currency: str | None
    as_of: date | None

    @property
    def last_day(self) -> date:
        return self.first_day + timedelta(self.days - 1)

    @property
    def period(self) -> dict[str, object]:
        """Its name and days, as the parameters of a query."""
        return {"campaign": self.campaign, "first_day": self.first_day, "last_day": self.last_day}

    def is_over(self, day: date | None) -> bool:
        return day is not None and day >= self.last_day

    def starts_within(self, orders_from: date | None) -> bool:
        """Whether orders from this day on include the campaign's first."""
        return orders_from is not None and orders_from <= self.first_day + _QUIET_DAYS
