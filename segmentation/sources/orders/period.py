"""The part of a source that one run looks at."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Period:
    start: date | None
    """The first day of --window-days."""
    end: date | None
    """The as-of date, if any line is later."""
