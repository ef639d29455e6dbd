"""The part of a source that one run looks at."""

from dataclasses import dataclass
from datetime import date

Share = tuple[int, int]
"""(i, n): the i-th of n parts of the customers, which a hash of their ids divides."""


@dataclass(frozen=True)
class Period:
    start: date | None
    """The first day of --window-days."""
    end: date | None
    """The as-of date, if any line is later."""
    share: Share | None
