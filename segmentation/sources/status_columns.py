"""The columns that tell what became of an order."""

import re
from dataclasses import dataclass

from segmentry.sources import dates, statuses
from segmentry.sources.roles import rank, share_of
from segmentry.sources.statuses import Treatment
from segmentry.sources.table import Column, Table
from segmentry.sources.words import concepts_of, name_key, words_of

_FLAG_VALUES = {"true", "false", "t", "f", "yes", "no", "y", "n", "0", "1"}
_MOST_STATUSES = 50
_VAGUE_STATUS = re.compile(
    r"((current|post|final|order|payment|transaction) )*"
    r"(status( (name|code|label|text|description))?|stage|result|outcome)"
)


@dataclass(frozen=True)
class Flag:
    """A column that gives a row a status by being set, or by being false."""

    column: Column
    status: str
    when_set: bool = True


def is_flag(table: Table, column: Column) -> bool:
    """Whether a column holds only yes and no."""
    values = {value.lower() for value in table.values(column)}
    if not values <= _FLAG_VALUES or concepts_of(column.name) & {"money", "total"}:
        return False
    if values != {"0"} or table.is_all_in_head:
        return True
    # So far it could as well be an amount that is seldom above zero.
    flags = {"values": sorted(_FLAG_VALUES)}
    return not table.engine.row("has_other_values", flags, column=column)[0]


def status_columns(table: Table) -> tuple[Column, ...]:
    """The columns named for a status, and any "type" or "result" whose values are statuses."""
    found = []
    for column in table.columns:
        named, concepts = rank("status", column.name), concepts_of(column.name)
        is_vague = concepts - {"order", "purchase", "invoice", "line"} in ({"type"}, {"state"})
        is_vague |= _VAGUE_STATUS.fullmatch(" ".join(words_of(column.name))) is not None
        if (
            not (named or is_vague)
            or not 0 < len(values := set(table.values(column))) <= _MOST_STATUSES
        ):
            continue
        treatments = list(statuses.treat(values).values())
        if named or treatments.count(Treatment.UNKNOWN) < len(values) / 2:
            found.append(column)
    return tuple(sorted(found, key=lambda column: (-rank("status", column.name), column.name)))


def _marks_refunds(table: Table, column: Column) -> bool:
    values = table.values(column)
    return bool(values) and (is_flag(table, column) or share_of(values, dates.is_date) > 0.9)


def flag_columns(table: Table) -> tuple[Flag, ...]:
    """The columns such as is_cancelled and refunded_at."""
    found = []
    for column in table.columns:
        concepts = concepts_of(column.name) - {"order"}
        if concepts - {"date", "time"} == {"cancelled"}:
            found.append(Flag(column, "cancelled"))
        elif concepts - {"date", "time"} == {"refund"} and _marks_refunds(table, column):
            found.append(Flag(column, "refunded"))
        elif name_key(column.name) in ("isreturn", "returnflag") and is_flag(table, column):
            found.append(Flag(column, statuses.IS_RETURN))
        elif concepts == {"captured"} and is_flag(table, column):
            found.append(Flag(column, "uncaptured", when_set=False))
        elif (
            words_of(column.name)[-1:] == ["paid"]
            and concepts == {"payment"}
            and is_flag(table, column)
        ):
            found.append(Flag(column, "unpaid", when_set=False))
    return tuple(sorted(found, key=lambda flag: flag.status))
