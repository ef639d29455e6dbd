"""Deciding how a column writes its numbers: its decimal mark, and whether a cast reads it."""

import re
from collections.abc import Sequence
from itertools import islice

from segmentry.errors import InputError
from segmentry.sources import limits
from segmentry.sources.parsing.numbers import AMBIGUOUS, PATTERNS, PLAIN, Notation
from segmentry.sources.parsing.table import Column, Table


def notations_of(
    table: Table, columns: Sequence[Column], mark: str | None
) -> dict[Column, Notation]:
    """The notation of each text column: from its first values if they tell, else from all."""
    found = {
        column: _guess(table.values(column), "." if column.has_decimal_point else mark)
        for column in columns
    }
    sure = {column: notation for column, notation in found.items() if notation}
    return sure if len(sure) == len(found) else survey_notations(table, columns, mark)


def _guess(values: Sequence[str], mark: str | None) -> Notation | None:
    """The notation that a column's first values prove, if they prove one.

    A later value that contradicts it fails to parse, which calls for `survey_notations`.
    """
    odd = [value for value in values if not PLAIN.fullmatch(value)]
    marked = [value for value in odd or values if "." in value or "," in value]
    if marked and not mark:
        tried = [*marked[:200], *values[:200]] if odd else marked
        fitting = ([m for m in PATTERNS if _fits(value, m)] for value in tried)
        proofs = (marks[0] for marks in fitting if len(marks) == 1)
        proven = set(proofs if odd else islice(proofs, 1))  # Plain numbers cannot disagree.
        if len(proven) != 1:
            return None
        mark = proven.pop()
    return Notation(mark, not odd and mark != ",") if mark or not odd else None


def survey_notations(
    table: Table, columns: Sequence[Column], mark: str | None
) -> dict[Column, Notation]:
    """The notation of each text column, from all of its values and else from the others'."""
    if mark:
        return {c: Notation("." if c.has_decimal_point else mark, is_plain=False) for c in columns}
    found = {column: _survey(table, column) for column in columns}
    proven = {own for own, _ in found.values() if own}
    notations = {}
    for column, (own, doubtful) in found.items():
        if doubtful and not own and len(proven) != 1:
            raise InputError(
                f'{table.name}: "{column.name}" could have a decimal mark or a thousands mark '
                f"({doubtful}). Pass --decimal . or --decimal , to say which mark is the decimal."
            )
        notations[column] = Notation(own or min(proven, default="."), is_plain=False)
    return notations


def _fits(value: str, mark: str) -> bool:
    if PLAIN.fullmatch(value):  # Spares most runs the compiling of the long patterns.
        return mark == "." or "." not in value or re.match(AMBIGUOUS, value) is not None
    return len(value) < 60 and re.match(PATTERNS[mark], value) is not None


def _survey(table: Table, column: Column) -> tuple[str | None, str | None]:
    """The mark that a column proves, and a value that needs one."""
    rows, points, commas, point, comma, doubtful, doubts, bare, in_dollars = table.engine.row(
        "probes/marks",
        {"point": PATTERNS["."], "comma": PATTERNS[","], "ambiguous": AMBIGUOUS},
        source=table.raw,
        column=column,
    )
    if min(points, commas) > min(limits.UNREADABLE_SHARE * rows, max(points, commas) / 10):
        raise InputError(
            f'{table.name}: "{column.name}" has both decimal points ({point}) and decimal commas '
            f"({comma}). Write them one way, or pass --decimal to leave the others out."
        )
    if points or commas:
        return "." if points > commas else ",", doubtful
    if column.has_decimal_point or in_dollars:
        return ".", doubtful
    if 20 <= doubts <= bare:
        # Decimals would come in other lengths too, or on every number: these are thousands.
        return "," if "." in doubtful else ".", doubtful
    return None, doubtful
