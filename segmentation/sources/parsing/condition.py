"""The user's --where, on columns of text that they will treat as numbers and dates."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product

import duckdb

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.ranks import rank
from segmentry.sources.columns.roles import share_of
from segmentry.sources.engine import gist
from segmentry.sources.parsing import dates, numbers
from segmentry.sources.parsing.date_forms import DateForm, date_form
from segmentry.sources.parsing.notations import survey_notations
from segmentry.sources.parsing.numbers import Notation
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import listed, name_key

_MOST_TRIES = 64


@dataclass(frozen=True)
class ColumnView:
    """A column as a condition sees it: as numbers, as dates, or else as it is."""

    column: Column
    notation: Notation | None = None
    form: DateForm | None = None


@dataclass(frozen=True)
class Condition:
    """One SQL expression, and the columns that it may name."""

    text: str
    readings: tuple[ColumnView, ...]


def read_condition(table: Table, settings: SourceSettings) -> Condition | None:
    """The condition with the first reading of its columns under which it runs."""
    if not settings.where:
        return None
    try:
        # Parsed and printed again, it can be nothing but an expression.
        text = str(duckdb.SQLExpression(settings.where))
    except duckdb.Error as error:
        raise InputError(f"--where is not a SQL condition: {gist(error)}") from None
    named = [c for c in table.all_columns if name_key(c.name.replace('"', '""')) in name_key(text)]
    errors = []
    for readings in islice(
        product(*(views_of(table, c, settings, "--where") for c in named)), _MOST_TRIES
    ):
        condition = Condition(text, readings)
        try:
            table.engine.rows("probes/try_condition", condition=condition)
        except duckdb.Error as error:
            errors.append(gist(error))
        else:
            return condition
    names = listed([column.name for column in table.all_columns], 30)
    raise InputError(
        f"--where cannot be applied to {table.name}: {errors[0]} Put text in single quotes and a "
        f"name with spaces in double quotes. The columns are {names}."
    )


def views_of(
    table: Table, column: Column, settings: SourceSettings, option: str
) -> list[ColumnView]:
    """The ways to see a column, the likeliest first."""
    plain, values = ColumnView(column), table.values(column)
    is_told = name_key(settings.date or "") == name_key(column.name)
    is_named = is_told or rank("date", column.name) > 0
    told_format = settings.date_format if is_named else None
    if column.kind == "time" or not values:
        return [plain]
    if share_of(values, dates.is_date) > 0.9:
        with suppress(InputError):
            return [
                ColumnView(column, form=date_form(table, column, settings.date_format, False)),
                plain,
            ]
        raise InputError(f'{option}: pass --date-format to say how "{column.name}" is written.')
    found = [plain]
    if is_named and (told_format or share_of(values, dates.is_numeric_date) > 0.9):
        found.insert(
            0 if column.kind == "text" else 1,
            ColumnView(column, form=date_form(table, column, told_format, False)),
        )
    if column.kind == "text" and share_of(values, numbers.is_number) > 0.9:
        mark = survey_notations(table, [column], settings.decimal)[column]
        as_numbers = ColumnView(column, notation=mark)
        is_money = any(rank(role, column.name) for role in ("amount", "price", "quantity"))
        is_sure = (
            is_money
            or table.engine.row(
                "probes/all_numbers", source=table.raw, column=column, notation=mark
            )[0]
        )
        found.insert(0 if is_sure else len(found), as_numbers)
    return found
