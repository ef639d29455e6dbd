"""Which column is the customer, the date, the amount: judged by its words, then by its values."""

import re
from collections.abc import Callable, Mapping, Sequence

from segmentry.errors import InputError
from segmentry.sources.columns.concepts import CURRENCY_CODES, concepts_of, words_of
from segmentry.sources.columns.ranks import SURE, rank
from segmentry.sources.parsing import dates, numbers
from segmentry.sources.parsing.missing import is_id
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import listed, name_key

_ATTRIBUTES = "membership loyalty household member contact account subscriber"
_FEW_VALUES = 12
_ENCODING_HINT = " If those look garbled, pass --encoding, such as cp1250, cp1251, gbk or cp932."


def share_of(values: Sequence[str], test: Callable[[str], object]) -> float:
    """The share of the first values that pass a test."""
    first = values[:200]
    return sum(bool(test(value)) for value in first) / max(len(first), 1)


def candidates(table: Table, role: str, taken: Sequence[Column | None] = ()) -> list[Column]:
    """The columns that fit a role best, by name and values. Several if they fit equally."""
    ranks = {column: rank(role, column.name) for column in table.columns if column not in taken}
    for column in [column for column, named in ranks.items() if named]:
        ranks[column] = _judged(role, ranks[column], column, table.values(column))
    if role == "customer":
        ranks = {c: named for c, named in ranks.items() if not _is_staff(table, c, ranks)}
        ranks = _without_sparse(table, ranks)
    if not any(ranks.values()):
        ranks = {column: _by_values(role, column, table) for column in ranks}
    best = max(ranks.values(), default=0)
    return [column for column, found in ranks.items() if found == best > 0]


class ColumnRoles:
    """Columns as they are given roles. Doubts are gathered, so that one message has them all."""

    def __init__(self, table: Table, told: Mapping[str, Column]) -> None:
        self.table, self.told, self.found = table, told, dict(told)
        self._doubts: list[str] = []

    def candidates(self, role: str) -> list[Column]:
        """The columns without a role that fit one best."""
        return candidates(self.table, role, list(self.found.values()))

    def find(self, role: str) -> Column | None:
        """The column for a role. Two that fit equally are a doubt, unless either would do."""
        if role not in self.found and (fitting := self.candidates(role)):
            first, *others = sorted(fitting, key=lambda column: column.name)
            self.found[role] = first
            if any(not _interchangeable(self.table, role, first, other) for other in others):
                names = listed([column.name for column in (first, *others)], last="or")
                self._doubts.append(f"--{role} could be {names}")
        return self.found.get(role)

    def need(self, role: str, advice: str, called: str | None = None) -> Column:
        """The column for a role that cannot go unfilled."""
        if column := self.find(role):
            return column
        table, role = self.table, called or role
        empty = [c for c in table.columns if rank(role, c.name) >= SURE and not table.values(c)]
        fault = f'"{empty[0].name}" is empty' if empty else f"no {role} column was recognised"
        names = listed([column.name for column in table.columns], 30)
        hint = _ENCODING_HINT if re.search("[\x80-\xff]{2}|[³¹œ¿]", names) else ""
        raise InputError(f"{table.name}: {fault}. {advice} The columns are {names}.{hint}")

    def refuse_doubts(self) -> None:
        """Refuse the source if any role had rivals."""
        if self._doubts:
            doubts = "; ".join(self._doubts)
            raise InputError(f"{self.table.name}: {doubts}. Pass the option with the right one.")


def _judged(role: str, named: int, column: Column, values: Sequence[str]) -> int:
    """The rank of a name, lowered if the values do not bear it out."""
    if not values:
        return 0
    if role == "date":
        fits = share_of(values, lambda v: dates.is_date(v) or dates.is_numeric_date(v)) >= 0.5
        # A date column that cannot be read must be refused, not passed over.
        is_plain = re.search("dat", column.name, re.IGNORECASE) and named >= SURE
        return named if fits else 1 if is_plain else 0
    if role == "time":
        return named * (share_of(values, re.compile(r"(1899-12-3. )?\d\d?:\d\d").match) > 0.5)
    if role in ("amount", "price", "quantity", "refunded", "debit", "credit"):
        if "items" in concepts_of(column.name) and role == "refunded":
            return named
        if share_of(values, numbers.is_number) >= 0.5:
            return named
        has_digits = share_of(values, re.compile(r"\d").search) >= 0.5
        return (
            named
            if named >= SURE and has_digits and column.kind == "text" and role != "refunded"
            else 0
        )
    if role in ("customer", "order"):
        if (
            column.kind == "time"
            or share_of(values, re.compile(r"\d{4}-\d\d-\d\d([ T].*)?").fullmatch) > 0.9
        ):
            return 0
        if "reference" in words_of(column.name):
            # As often the customer's own reference for the order, or another transaction's id.
            return min(named, 90) if role == "customer" else named - 1
        if concepts_of(column.name) & {"id", "tax_id"}:
            return named
        if role == "customer" and _is_attribute(column.name, values):
            return 0
        is_flag = {value.lower() for value in values} <= {"true", "false", "yes", "no", "y", "n"}
        if is_flag or share_of(values, re.compile(r"-?\d+[.,]\d*[1-9]\d*").fullmatch) > 0.2:
            return 0
        if role == "order" and name_key(column.name) in ("documento", "piece"):
            return 0  # As often the customer's identity card, or a count.
        if role == "order" and named <= 80 and share_of(values, numbers.is_number) > 0.5:
            return 0  # A bare "Purchase" that holds numbers is an amount.
        # Two people may share a name, so an email tells them apart better.
        return min(named, 50) if share_of(values, re.compile(r"\D+ \D+").fullmatch) > 0.5 else named
    return named


def _is_attribute(name: str, values: Sequence[str]) -> bool:
    """Whether a column says something of a customer: a Gold membership, a household of 3."""
    word = name_key(name)
    if word in ("membership", "loyalty") and all(len(value) < 4 for value in values):
        return True
    return word in _ATTRIBUTES.split() and len(values) >= 40 and len(set(values)) < 10


def _is_staff(table: Table, column: Column, ranks: Mapping[Column, int]) -> bool:
    """Whether a user or account has so few values, beside a customer's, that it is the shop's."""
    concepts = concepts_of(column.name)
    return concepts - {"id"} == {"user"} and any(
        len(set(table.values(other))) >= 2 * len(set(table.values(column)))
        for other, named in ranks.items()
        if named and "customer" in concepts_of(other.name)
    )


def _without_sparse(table: Table, ranks: dict[Column, int]) -> dict[Column, int]:
    """Leave out each customer column that is mostly empty, if a full one tells as many apart."""
    named = [column for column, found in ranks.items() if found]
    if len(named) < 2 or min(share_of(table.head[c], is_id) for c in named) > 0.7:
        return ranks
    counts = table.engine.row("probes/id_counts", columns=named, source=table.raw)
    filled = dict(zip(named, counts[::2], strict=True))
    ids = dict(zip(named, counts[1::2], strict=True))
    most = max((ids[column] for column in named if filled[column] >= 0.9), default=0)
    return {c: ranks[c] for c in named if filled[c] >= 0.5 or ids[c] > 1.2 * most}


def not_understood(table: Table, used: Sequence[Column]) -> list[Column]:
    """The columns with a few words each, such as a status has, whose names mean nothing here."""
    return [
        column
        for column in table.columns
        if column not in used and column.kind == "text" and not column.name.startswith("Unnamed")
        if concepts_of(column.name) <= {"unknown", "type"} and (values := table.values(column))
        if 1 < len(set(values)) <= min(_FEW_VALUES, len(values) / 3)
        if share_of(values, numbers.is_number) < 0.5 and share_of(values[:9], dates.is_date) < 0.5
    ]


def _by_values(role: str, column: Column, table: Table) -> int:
    """For a name in words that are not listed, values of an unmistakable kind decide."""
    if column.kind in ("integer", "float"):
        return 0
    if role == "currency" and concepts_of(column.name) <= {"unknown", "unit", "id"}:
        codes = {value.lower() for value in table.values(column)[:200]}
        return int(bool(codes) and codes <= set(CURRENCY_CODES.split()))
    if role not in ("date", "customer") or not concepts_of(column.name) <= {"unknown"}:
        return 0
    test = dates.is_date if role == "date" else re.compile(r"[^@\s]+@[^@\s]+").fullmatch
    return int(share_of(table.values(column)[:20], test) > 0.8)


def _interchangeable(table: Table, role: str, one: Column, other: Column) -> bool:
    """Whether two columns are equal, or, as an order's id and number do, name the same orders."""
    return bool(
        table.engine.row("probes/alike", one=one, other=other, by_grouping=role == "order")[0]
    )
