"""Which column is the customer, the date, the amount: judged by its words, then by its values."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from segmentry.errors import InputError
from segmentry.sources import dates, numbers
from segmentry.sources.words import CURRENCY_CODES, concepts_of, listed, name_key, words_of

if TYPE_CHECKING:
    from segmentry.sources.table import Column, Table

SURE = 75
"""From this rank on, a name leaves no doubt about its column."""
_UNKNOWN_WORD_COST = 30
_ATTRIBUTES = "membership loyalty household member contact account subscriber"
_SALE = "order purchase sales invoice"
_MONEY = f"{_SALE} payment money total price denomination"


@dataclass(frozen=True)
class _Rule:
    """A name fits if it has one concept of each group in `needs`, and the rest are in `allows`."""

    rank: int
    needs: str
    allows: str = ""

    def fit(self, concepts: frozenset[str]) -> int:
        groups = [set(group.split("|")) for group in self.needs.split()]
        allowed = set(self.allows.split()).union(*groups)
        if not concepts <= allowed or not all(group & concepts for group in groups):
            return 0
        return self.rank - _UNKNOWN_WORD_COST * ("unknown" in concepts)


_RULES = {
    "customer": [
        _Rule(105, "customer unique id"),
        _Rule(100, "customer id", "billing unknown"),
        _Rule(95, "customer id user|card"),
        _Rule(90, "customer"),
        _Rule(85, "user id", "card unique unknown"),
        _Rule(80, "user", "customer card"),
        _Rule(69, "customer email", "address id"),
        _Rule(68, "email", "address id"),
        _Rule(67, "email", "address billing user order unknown"),
        _Rule(60, "customer user name"),
        _Rule(50, "customer name"),
        _Rule(48, "name billing|user"),
        _Rule(45, "phone", "customer id billing"),
        _Rule(42, "card id"),
    ],
    "order": [
        _Rule(100, "order id", "sales purchase unknown"),
        _Rule(95, "invoice id", "sales purchase unknown"),
        _Rule(92, "order|invoice"),
        _Rule(90, "order name"),
        _Rule(85, "purchase|sales id", "unknown"),
        _Rule(80, "purchase"),
        _Rule(60, "payment id"),
    ],
    "date": [
        _Rule(100, "order|purchase|sales date", "time created id unknown"),
        _Rule(98, "order|purchase|sales time|created", "unknown"),
        _Rule(95, "invoice date|time|created", "id unknown"),
        _Rule(90, "date", "time id unknown"),
        _Rule(85, "created", "date time unknown"),
        _Rule(74, "time", "unknown"),
        _Rule(72, "order|purchase|invoice"),
        _Rule(65, "payment", f"{_SALE} date time billing"),
        _Rule(62, "billing date"),
        _Rule(55, "place date", _SALE),
    ],
    "time": [_Rule(90, "time", _SALE)],
    "amount": [
        _Rule(100, "line money|total|subtotal|sales", f"{_MONEY} unknown"),
        _Rule(96, "line money|total|sales net|gross", _MONEY),
        _Rule(90, "money|total|sales", f"{_SALE} total denomination unknown"),
        _Rule(90, "total price", f"{_SALE} denomination unknown"),
        _Rule(85, "money|total|sales net|gross", f"{_MONEY} unknown"),
        _Rule(80, "payment money|total", f"{_MONEY} net gross unknown"),
        _Rule(76, "subtotal", _MONEY),
        _Rule(70, "net|gross|payment", "denomination"),
        _Rule(58, "converted money|total", _MONEY),
        _Rule(55, "total cost", f"{_SALE} line denomination"),
        _Rule(50, "purchase|denomination"),
    ],
    "price": [
        _Rule(100, "unit price", "line sales purchase net gross denomination unknown"),
        _Rule(90, "price", f"line {_SALE} payment denomination unknown"),
        _Rule(85, "price net|gross", "line denomination"),
        _Rule(80, "unit money", "line denomination"),
        _Rule(50, "line cost"),
    ],
    "quantity": [
        _Rule(100, "quantity", f"line created total {_SALE} unknown"),
        _Rule(50, "items", "id total"),
    ],
    "refunded": [
        _Rule(100, "refund money|total", f"{_SALE} line converted denomination"),
        _Rule(90, "refund", "denomination"),
        _Rule(50, "refund items"),
    ],
    "currency": [
        _Rule(90, "currency", f"{_SALE} id payment converted unknown"),
        _Rule(50, "currency", f"{_MONEY} id line place billing"),
    ],
    "status": [
        _Rule(100, "payment status|state", _SALE),
        _Rule(90, "status", f"{_SALE} line"),
        _Rule(85, "state order|purchase|invoice"),
    ],
}


def rank(role: str, name: str) -> int:
    """How well a name fits a role, from 0 for not at all to about 100."""
    concepts = concepts_of(name)
    return max(rule.fit(concepts) for rule in _RULES[role])


def share_of(values: Sequence[str], test: Callable[[str], object]) -> float:
    """The share of the first values that pass a test."""
    first = values[:200]
    return sum(bool(test(value)) for value in first) / max(len(first), 1)


def candidates(table: "Table", role: str, taken: Sequence["Column | None"] = ()) -> list["Column"]:
    """The columns that fit a role best, by name and values. Several if they fit equally."""
    ranks = {column: rank(role, column.name) for column in table.columns if column not in taken}
    for column in [column for column, named in ranks.items() if named]:
        ranks[column] = _judged(role, ranks[column], column, table.values(column))
    if role == "customer":
        ranks = {c: named for c, named in ranks.items() if not _is_staff(table, c, ranks)}
    if not any(ranks.values()):
        ranks = {column: _by_values(role, column, table) for column in ranks}
    best = max(ranks.values(), default=0)
    return [column for column, found in ranks.items() if found == best > 0]


def recognise(table: "Table", role: str, taken: Sequence["Column | None"] = ()) -> "Column | None":
    """The column for a role. Two that fit equally are refused, unless either would do."""
    found = sorted(candidates(table, role, taken), key=lambda column: column.name)
    if any(not _interchangeable(table, role, found[0], other) for other in found[1:]):
        names = listed([column.name for column in found], last="or")
        raise InputError(
            f"{table.name}: the {role} could be {names}. Pass --{role} with one of them."
        )
    return found[0] if found else None


def _judged(role: str, named: int, column: "Column", values: Sequence[str]) -> int:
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
    if role in ("amount", "price", "quantity", "refunded"):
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
        if role == "customer" and "reference" in words_of(column.name):
            return min(named, 90)  # As often the customer's own reference for the order.
        if "id" in concepts_of(column.name):
            return named
        if role == "customer" and _is_attribute(column.name, values):
            return 0
        is_flag = {value.lower() for value in values} <= {"true", "false", "yes", "no", "y", "n"}
        if is_flag or share_of(values, re.compile(r"-?\d+[.,]\d*[1-9]\d*").fullmatch) > 0.2:
            return 0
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


def _is_staff(table: "Table", column: "Column", ranks: Mapping["Column", int]) -> bool:
    """Whether a user or account has so few values, beside a customer's, that it is the shop's."""
    concepts = concepts_of(column.name)
    return concepts - {"id"} == {"user"} and any(
        len(set(table.values(other))) >= 2 * len(set(table.values(column)))
        for other, named in ranks.items()
        if named and "customer" in concepts_of(other.name)
    )


def _by_values(role: str, column: "Column", table: "Table") -> int:
    """For a name in words that are not listed, values of an unmistakable kind decide."""
    if role == "currency" and concepts_of(column.name) <= {"unknown", "unit", "id"}:
        codes = {value.lower() for value in table.values(column)}
        return int(len(codes) > 1 and codes <= set(CURRENCY_CODES.split()))
    if role not in ("date", "customer") or not concepts_of(column.name) <= {"unknown"}:
        return 0
    test = dates.is_date if role == "date" else re.compile(r"[^@\s]+@[^@\s]+").fullmatch
    return int(share_of(table.values(column)[:20], test) > 0.8)


def _interchangeable(table: "Table", role: str, one: "Column", other: "Column") -> bool:
    """Whether two columns are equal, or, as an order's id and number do, name the same orders."""
    return bool(table.engine.row("alike", one=one, other=other, by_grouping=role == "order")[0])
