"""The columns that tell what became of an order."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.ranks import rank
from segmentry.sources.columns.roles import share_of
from segmentry.sources.columns.vocabulary import cell_words
from segmentry.sources.orders import statuses
from segmentry.sources.orders.statuses import IS_RETURN, Treatment
from segmentry.sources.parsing import dates
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import name_key

_YES, _NO = cell_words("yes"), cell_words("no")
_SIDES = ("d|dr|debit|s|soll", "c|cr|credit|h|haben")
_VAGUE_STATUS = re.compile(
    r"((current|post|final|order|payment|transaction) )*"
    r"(status( (name|code|label|text|description))?|stage|result|outcome)"
)
_OF_ROWS = {"order", "purchase", "sales", "invoice", "line", "billing"}


@dataclass(frozen=True)
class Flag:
    """A column that gives a row a status by being set, or by holding certain values."""

    column: Column
    status: str
    values: str | None = None
    """A pattern, in lower case. None stands for all but `unset`."""
    is_side: bool = False
    """Whether it tells debits from credits."""
    unset = _NO


def is_flag(table: Table, column: Column) -> bool:
    """Whether a column holds only yes and no, and not amounts that are seldom above zero."""
    return not concepts_of(column.name) & {"money", "total"} and _holds(table, column, _YES, _NO)


def status_columns(table: Table) -> tuple[Column, ...]:
    """The columns named for a status, and any "type" or "result" whose values are statuses."""
    found = [column for column in table.columns if _is_status(table, column)]
    return tuple(sorted(found, key=lambda column: (-rank("status", column.name), column.name)))


def is_doubtful(table: Table, column: Column) -> bool:
    """Whether a column was taken for statuses only because one of its values could be a refund."""
    return not rank("status", column.name) and not statuses.are_statuses(set(table.values(column)))


def flag_columns(table: Table, has_status: bool) -> tuple[Flag, ...]:
    """The columns such as is_cancelled and refunded_at."""
    found = filter(None, (_flag(table, column, has_status) for column in table.columns))
    return tuple(sorted(found, key=lambda flag: flag.status))


def _is_status(table: Table, column: Column) -> bool:
    name = " ".join(words_of(column.name))
    concepts = concepts_of(re.sub("^(event|record|entry|row|movement) ", "", name)) - _OF_ROWS
    if rank("status", column.name):
        return bool(table.values(column))
    if concepts - {"id"} == {"type"}:
        if statuses.are_statuses(set(table.values(column))):
            return True
        return "line" not in concepts_of(name) and _has_refunds(table.tally(column))
    is_vague = concepts == {"state"} or _VAGUE_STATUS.fullmatch(name)
    return bool(is_vague) and statuses.are_statuses(set(table.values(column)))


def _has_refunds(rows: Mapping[str, int]) -> bool:
    """Whether types such as Retail and Online have a rarer one beside them that is a refund."""
    treatments = statuses.treat(rows, are_types=True, whole_words=True)
    refunds = sum(rows[value] for value in rows if treatments[value] == Treatment.REFUND)
    return 0 < refunds <= sum(rows.values()) / 3


def _flag(table: Table, column: Column, has_status: bool) -> Flag | None:
    key, words = name_key(column.name), set(words_of(column.name))
    concepts = concepts_of(column.name) - {"order"}
    if concepts - {"date", "time"} == {"cancelled"}:
        return Flag(column, "cancelled")
    if concepts - {"date", "time"} == {"refund"} and (values := table.values(column)):
        is_marker = share_of(values, dates.is_date) > 0.9 or is_flag(table, column)
        return Flag(column, "refunded") if is_marker else None
    if "status" in concepts and words & {"return", "refund"}:
        return Flag(column, "refunded", "(fully )?(returned|refunded)|completed?|approved|yes")
    if "status" in concepts and words & {"delivery", "shipping", "shipment"} and not has_status:
        return Flag(column, "cancelled", "(order |shipping )?cancell?ed|returned")
    if (concepts >= {"debit", "credit"} or key in ("d/c", "s/h", "dc", "shkzg")) and (
        table.values(column) and _holds(table, column, *_SIDES)
    ):
        return Flag(column, IS_RETURN, _rarer_side(table, column), is_side=True)
    if key in ("isreturn", "returnflag", "isrefund", "iscreditnote") and is_flag(table, column):
        return Flag(column, IS_RETURN)
    if key in ("istest", "istestorder", "testorder", "testmode") and is_flag(table, column):
        return Flag(column, "test")
    if key == "gifttype":  # A pledge's payments are rows of their own.
        return Flag(column, "pledge", "(mg )?pledge|recurring gift")
    if concepts == {"captured"} and is_flag(table, column):
        return Flag(column, "uncaptured", _NO)
    if concepts == {"payment"} and key.endswith("paid") and is_flag(table, column):
        return Flag(column, "unpaid", _NO)
    return None


def _holds(table: Table, column: Column, *patterns: str) -> bool:
    fits = re.compile("|".join(patterns), re.IGNORECASE).fullmatch
    return all(map(fits, table.values(column))) and all(map(fits, table.tally(column)))


def _rarer_side(table: Table, column: Column) -> str:
    """Sales are debits in a customer's account and credits in the shop's, but always commoner."""
    tally = table.tally(column).items()
    debits, credits = (
        sum(rows for value, rows in tally if re.fullmatch(side, value.lower())) for side in _SIDES
    )
    return _SIDES[credits <= 2 * debits]
