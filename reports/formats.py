"""Money and shares, as every page and figure writes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from segmentry.profiles.wording import MISSING, amount, in_currency, number, percent
from segmentry.reports.tables import TableRow

MINUS = "\N{MINUS SIGN}"


@dataclass(frozen=True)
class CurrencyRow(TableRow):
    TABLE = "currencies"
    currency: str


@dataclass(frozen=True)
class MoneyFormat:
    """Call it for a rounded amount: £58.50, £3,712, £1.25bn."""

    currency: str | None = None
    """A symbol or an ISO 4217 code, if the source names one."""

    def __call__(self, value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return MISSING
        for size, word in ((1e12, "tn"), (1e9, "bn")):
            if size <= abs(value) < 1e18:
                return self.marked(number(value / size)) + word
        return self.marked(amount(value))

    def roughly(self, value: float | None, digits: int = 3) -> str:
        """To a few significant digits, for a forecast: £1,980,000."""
        return self(None if value is None else float(f"{value:.{digits}g}"))

    def exact(self, value: float | None) -> str:
        """To the cent, for figures that must add up."""
        return MISSING if value is None else self.marked(f"{value:z,.2f}")

    def change(self, value: float | None) -> str:
        """With its sign: +£58.50."""
        return ("+" if value > 0 else MINUS) + self(abs(value)) if value else MISSING

    def marked(self, digits: str) -> str:
        return in_currency(digits, self.currency)


def rounded_shares(shares: Sequence[float], digits: int = 0) -> list[float]:
    """Shares rounded to `digits` decimals of a percent so that they keep their sum.

    Those with the largest remainders are rounded up.
    """
    units = 100 * 10**digits
    whole = [math.floor(share * units) for share in shares]
    by_remainder = sorted(range(len(shares)), key=lambda i: whole[i] - shares[i] * units)
    for i in by_remainder[: round(sum(shares) * units) - sum(whole)]:
        whole[i] += 1
    return [count / units for count in whole]


def percents(shares: Sequence[float], digits: int = 0) -> list[str]:
    """The parts of a whole as percentages that add up to 100%."""
    said = []
    for share, rounded in zip(shares, rounded_shares(shares, digits), strict=True):
        # A share is never said to be nothing, or everything, unless it is.
        step = 0.004 / 10**digits
        near = rounded + math.copysign(step, share - rounded)
        said.append(percent(near if rounded in (0, 1) and 0 < share < 1 else rounded, digits))
    return said
