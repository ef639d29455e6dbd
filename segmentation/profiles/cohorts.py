"""Retention and revenue by month of first purchase."""

from collections.abc import Sequence
from datetime import date, timedelta

from segmentry.sql import Row


def cohort_rows(found: Sequence[Row], first_date: date, as_of: date) -> list[Row]:
    """The rows of `cohorts`, from one market's rows of the mart, which lacks the idle months."""
    cells = {(row["cohort"], row["age"]): row for row in found}
    is_month_end = (as_of + timedelta(days=1)).day == 1
    rows = []
    for cohort in sorted({cohort for cohort, _ in cells}):
        last_age = (as_of.year - cohort.year) * 12 + as_of.month - cohort.month
        for age in range(last_age + 1):
            cell = cells.get((cohort, age), {"buyers": 0, "revenue": 0})
            rows.append(
                {
                    "cohort": cohort,
                    "age": age,
                    "customers": cells[cohort, 0]["buyers"],
                    "buyers": cell["buyers"],
                    "revenue": float(cell["revenue"]),
                    "is_unfinished": age == last_age and not is_month_end,
                    "is_first": cohort == first_date.replace(day=1),
                }
            )
    return rows
