"""The columns of numbers in a customer table: how they are written, and what they hold."""

from dataclasses import dataclass

from segmentry.errors import InputError
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.roles import share_of
from segmentry.sources.customers.measurements import NumberSummary
from segmentry.sources.parsing import numbers
from segmentry.sources.parsing.notations import notations_of, survey_notations
from segmentry.sources.parsing.numbers import Notation
from segmentry.sources.parsing.table import Column, Table

_BATCH = 40
"""Columns a query. Planning one takes time for each column of the table, and for each pair here."""


@dataclass(frozen=True)
class NumberColumns:
    """What all rows show of the columns."""

    rows: int
    notations: dict[Column, Notation]
    summaries: dict[Column, NumberSummary]


def is_numeric(table: Table, column: Column) -> bool:
    """Whether most of a column's values are numbers."""
    if column.kind != "text":
        return column.kind != "time"
    return share_of(table.values(column), numbers.is_number) >= 0.7


def number_columns(
    table: Table,
    columns: list[Column],
    named: list[Column],
    id_column: Column | None,
    mark: str | None,
) -> NumberColumns:
    """The columns named as features, and the others that hold numbers."""
    found = [
        c
        for c in dict.fromkeys([*columns, *named])
        if c in named or (c != id_column and is_numeric(table, c))
    ]
    # Doubt about the decimal mark of a column that is not used must not refuse the table.
    needed = named or [c for c in found if not concepts_of(c.name) & {"id", "phone"}]
    notations = dict.fromkeys(found, Notation(is_plain=False))
    texts = [column for column in found if column.kind == "text"]
    rows, unread = 0, found
    summaries: dict[Column, NumberSummary] = {}
    for read in (notations_of, survey_notations):
        try:
            notations |= read(table, texts, mark)
        except InputError:
            notations |= survey_notations(table, [c for c in texts if c in needed], mark)
        for start in range(0, len(unread), _BATCH):
            batch, width = unread[start : start + _BATCH], len(NumberSummary._fields)
            rows, *cells = table.engine.row(
                "probes/number_summary", columns=batch, notations=notations
            )
            summaries |= {
                c: NumberSummary(*cells[i * width :][:width]) for i, c in enumerate(batch)
            }
        if not (unread := [column for column in texts if summaries[column].unreadable]):
            break
    for column in named:
        if not summaries[column].numbers and summaries[column].unreadable:
            raise InputError(
                f'--features: "{column.name}" holds text, not numbers. To break segments down '
                "by it, pass --describe-by."
            )
    return NumberColumns(rows, notations, summaries)
