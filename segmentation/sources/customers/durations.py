"""The dates and durations of a customer table, as numbers of days."""

import re
from dataclasses import dataclass, field
from datetime import date

from segmentry import sql
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.computed import as_number, as_time, computed
from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.roles import share_of
from segmentry.sources.parsing import dates, numbers
from segmentry.sources.parsing.date_forms import date_form
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import name_key

_DURATION = re.compile(r"(-?\d+ (year|mon|month|week|day)s?,? ?)+(\+?\d\d?:\d\d:[\d.]+)?")
_SALE = {"order", "purchase", "sales", "invoice", "payment"}
_OF_A_SALE_DATE = {*_SALE, "date", "time", "created", "customer", "first", "last"}
_ENDS = {"recency": ("last", "max"), "tenure": ("first", "min")}
_SUMMARY = {
    "frequency": "frequency|x",
    "recency": r"recency|t\.?x",
    "tenure": "t|age",
    "order_value": r"monetary(value)?|m\.?x",
}
"""The columns of a lifetime-value summary, as lifetimes, pymc-marketing and BTYD name them."""


@dataclass(frozen=True)
class MeasuredColumns:
    """A customer table's columns, with days in place of dates and durations."""

    columns: list[Column]
    """Those that are features unless their values speak against it."""
    other_dates: list[Column] = field(default_factory=list)
    meanings: dict[str, Column] = field(default_factory=dict)
    """What is known of the columns beyond their names."""
    counted: dict[str, Column] = field(default_factory=dict)
    """The column of dates behind each that counts days up to the as-of date."""
    latest: date | None = None
    """The latest of those dates that is not in the future."""
    notes: list[str] = field(default_factory=list)


def measured_columns(table: Table, settings: SourceSettings) -> MeasuredColumns:
    """The columns, with recency and tenure from the dates of purchases or from a summary."""
    if summary := _lifetime_summary(table, settings):
        return summary
    dated = [column for column in table.columns if _holds_dates(table, column)]
    columns = [_in_days(table, column) for column in table.columns if column not in dated]
    has = {word for column in columns for word in words_of(column.name)}
    used = {m: column for m in _ENDS if m not in has and (column := _dates_of(m, dated))}
    wanted = set(map(name_key, settings.features))
    named = [column for column in dated if name_key(column.name) in wanted - used.keys()]
    if not used and not named:
        return MeasuredColumns(columns, dated)
    times = {
        column: as_time(column, date_form(table, column, settings.date_format, False))
        for column in (*used.values(), *named)
    }
    latest = table.engine.row("probes/latest_day", {"today": date.today()}, times=times.values())

    def days_since(name: str, column: Column) -> Column:
        days = sql.render("staging/days_since", column=column, time=times[column])
        return computed(name, days, [column])

    meanings = {measure: days_since(measure, column) for measure, column in used.items()}
    counted = {**used, **{column.name: column for column in named}}
    measured = MeasuredColumns(
        [*columns, *meanings.values(), *(days_since(column.name, column) for column in named)],
        [column for column in dated if column not in times],
        meanings,
        counted,
        latest[0] or date.today(),
    )
    count_days_to(table, measured, settings.as_of or measured.latest)
    return measured


def count_days_to(table: Table, measured: MeasuredColumns, as_of: date | None) -> list[str]:
    """Set the day that the columns of days count to. Gives a note on each."""
    table.engine.db.execute("set variable as_of = $day::date", {"day": as_of})
    return [f'{n} is the days from "{c.name}" to {as_of}.' for n, c in measured.counted.items()]


def _holds_dates(table: Table, column: Column) -> bool:
    values = table.values(column)[:50]
    if column.kind == "time" or share_of(values, dates.is_date) > 0.7:
        return True
    # Five digits may be an Excel date, but also the last order's amount.
    is_long = "date" in concepts_of(column.name) or all(len(value) >= 8 for value in values)
    is_named = any(_fit(column, measure) for measure in _ENDS)
    return is_named and is_long and share_of(values, dates.is_numeric_date) > 0.9


def _fit(column: Column, measure: str) -> int:
    """How surely a column of dates is named for the first or last purchase. A login is none."""
    end, extreme = _ENDS[measure]
    words = [end if word == extreme else word for word in words_of(column.name)]
    concepts = concepts_of(" ".join(word for word in words if word not in ("visit", measure)))
    if (end not in concepts and measure not in words) or not concepts <= _OF_A_SALE_DATE:
        return 0
    if concepts & _SALE:
        return 3 if concepts & {"order", "purchase"} else 2
    return int("created" not in concepts)


def _dates_of(measure: str, dated: list[Column]) -> Column | None:
    """The one column that fits a measure best."""
    fits = {column: _fit(column, measure) for column in dated}
    best = [column for column, fit in fits.items() if fit == max(fits.values()) > 0]
    return best[0] if len(best) == 1 else None


def _in_days(table: Table, column: Column) -> Column:
    """A column of durations such as "12 days 06:00:00" as numbers. Any other as it is."""
    if column.kind != "text" or share_of(table.values(column), _DURATION.fullmatch) < 0.7:
        return column
    days = f"epoch(try_cast(translate({column.ref}, ',+', '') as interval)) / 86400"
    return computed(column.name, days, [column])


def _lifetime_summary(table: Table, settings: SourceSettings) -> MeasuredColumns | None:
    """There, frequency counts repeat purchases, and recency is the age at the last purchase."""
    found = {
        measure: column
        for measure, pattern in _SUMMARY.items()
        for column in table.columns
        if re.fullmatch(rf"({pattern})(\.?cal)?", name_key(column.name))
        and share_of(table.values(column), numbers.is_number) > 0.9
    }
    if not found.keys() >= {"frequency", "recency", "tenure"}:
        return None
    cells = {key: as_number(table, column, settings.decimal) for key, column in found.items()}
    names = {measure: column.name for measure, column in found.items()}
    is_kept, has_zeros = table.engine.row("probes/is_lifetime_summary", **cells)
    if not is_kept or (name_key(names["tenure"]) == "age" and not has_zeros):
        return None  # An age may as well be the person's.
    formulas = {
        "frequency": f"{cells['frequency']} + 1",
        "recency": f"{cells['tenure']} - {cells['recency']}",
        "tenure": cells["tenure"],
        "order_value": f"nullif({cells.get('order_value')}, 0)",
    }
    meanings = {key: computed(c.name, formulas[key], [c]) for key, c in found.items()}
    replaced = {found[measure]: column for measure, column in meanings.items()}
    note = (
        f'This is a lifetime-value summary. "{names["frequency"]}" counts repeat purchases, so 1 '
        f'was added. "{names["recency"]}" is the age at the last purchase, so it was taken from '
        f'"{names["tenure"]}". Both are taken to be days.'
    )
    columns = [replaced.get(column, column) for column in table.columns]
    return MeasuredColumns(columns, meanings=meanings, notes=[note])
