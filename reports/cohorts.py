"""Retention and revenue by the time of the first purchase, from `cohorts`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from segmentry.profiles.wording import percent
from segmentry.reports.charts import Cell
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import TableRow

MOST_ROWS = 26
"""With more cohorts, those of a quarter or of a year share a row."""
LONG_AGES = (1, 2, 3, 4, 5, 6, 9, 12, 18, 24, 36, 48)
"""The ages shown when the history has more months than there are columns."""
REVENUE_AGES = (0, 3, 6, 12, 24)
_PERIODS: tuple[Callable[[date], str], ...] = (
    lambda day: f"{day:%b %Y}",
    lambda day: f"Q{(day.month + 2) // 3} {day.year}",
    lambda day: str(day.year),
)


@dataclass(frozen=True)
class CohortRow(TableRow):
    TABLE = "cohorts"
    cohort: date
    age: int
    customers: int
    buyers: int
    revenue: float
    is_unfinished: bool
    is_first: bool


@dataclass(frozen=True)
class CohortLine:
    label: str
    customers: int
    is_first: bool
    cells: list[Cell]
    """One for each age that it has reached. That of an unfinished month ends in an asterisk."""


@dataclass(frozen=True)
class CohortGrid:
    title: str
    ages: list[int]
    lines: list[CohortLine]


@dataclass(frozen=True)
class CohortsSection:
    retention: CohortGrid
    revenue: CohortGrid
    returning: str | None
    """The share of new customers who buy in the month after their first."""
    is_unfinished: bool


Cohort = Sequence[CohortRow]
"""A cohort's rows, by age from 0."""


def cohorts_section(stored: StoredRun) -> CohortsSection | None:
    rows = stored.rows(CohortRow)
    cohorts = [list(own) for _, own in groupby(rows, key=lambda row: row.cohort)]
    if not cohorts or len(cohorts[0]) < 3:
        return None
    groups, oldest = _grouped(cohorts), len(cohorts[0]) - 1
    ages = LONG_AGES if oldest > len(LONG_AGES) else range(1, oldest + 1)
    second = [
        own[1] for own in cohorts if own[1:] and not (own[1].is_first or own[1].is_unfinished)
    ]
    return CohortsSection(
        _grid(
            "Share of new customers who buy in each later month",
            groups,
            [age for age in ages if age <= oldest],
            lambda cohort, age: cohort[age].buyers,
            lambda share: percent(share).removesuffix("%"),
        ),
        _grid(
            "Revenue so far for each new customer",
            groups,
            [age for age in REVENUE_AGES if age <= oldest],
            lambda cohort, age: sum(row.revenue for row in cohort[: age + 1]),
            stored.money,
        ),
        percent(sum(r.buyers for r in second) / sum(r.customers for r in second))
        if second
        else None,
        any(row.is_unfinished for row in rows),
    )


def _grouped(cohorts: Sequence[Cohort]) -> list[tuple[str, list[Cohort]]]:
    """The cohorts of each line, with its label. The first month stays apart from the new ones."""
    for period in _PERIODS:
        groups: dict[str, list[Cohort]] = {}
        first_period = period(cohorts[0][0].cohort)
        for own in cohorts:
            label = (_PERIODS[0] if own[0].is_first else period)(own[0].cohort)
            if cohorts[0][0].is_first and own is not cohorts[0] and label == first_period:
                label = f"Rest of {label.split()[0]}"
            groups.setdefault(label, []).append(own)
        if len(groups) <= MOST_ROWS:
            break
    return list(groups.items())[-MOST_ROWS:]


def _grid(
    title: str,
    groups: list[tuple[str, list[Cohort]]],
    ages: list[int],
    total: Callable[[Cohort, int], float],
    show: Callable[[float], str],
) -> CohortGrid:
    """`total` for each customer, at the ages that all of a line's cohorts have reached."""
    sizes = [sum(cohort[0].customers for cohort in own) for _, own in groups]
    values = [
        {
            age: sum(total(cohort, age) for cohort in own) / size
            for age in ages
            if age < len(own[-1])
        }
        for (_, own), size in zip(groups, sizes, strict=True)
    ]
    # The darkest shade is set below the top, so that one tiny cohort cannot pale the others.
    ordered = sorted(value for line in values for value in line.values())
    darkest = max(ordered[int(len(ordered) * 0.95)] if ordered else 0, 1e-9)
    lines = []
    for (label, own), size, line in zip(groups, sizes, values, strict=True):
        cells = [
            Cell(show(value) + "*")
            if own[-1][age].is_unfinished
            else Cell(show(value), max(value, 0) / darkest)
            for age, value in line.items()
        ]
        lines.append(CohortLine(label, size, own[0][0].is_first, cells))
    return CohortGrid(title, ages, lines)
