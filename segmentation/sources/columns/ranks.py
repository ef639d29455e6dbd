"""How well a column's name fits a role, such as customer, date or amount."""

import re
from dataclasses import dataclass

from segmentry.sources.columns.concepts import concepts_of, words_of

SURE = 75
"""From this rank on, a name leaves no doubt about its column."""
LAST_RESORT = 45
"""The rank of a list price, which is what was paid only if no other column is."""
_UNKNOWN_WORD_COST = 30
_PATH_STEP = re.compile(
    "((order|invoice|line) )?(lines?|items)( ids)?|order|data|attributes|node|fields"
)
"""What a path such as "Order Lines/Unit Price" may start with, without changing its meaning."""
_SALE = "order purchase sales invoice"
_UNIT = "denomination cents micros"
_MONEY = f"{_SALE} payment money total price {_UNIT}"


@dataclass(frozen=True)
class _NamePattern:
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


_PATTERNS = {
    "customer": [
        _NamePattern(105, "customer unique id"),
        _NamePattern(100, "customer id", "billing unknown"),
        _NamePattern(95, "customer id user|card"),
        _NamePattern(90, "customer"),
        _NamePattern(85, "user id", "card unique unknown"),
        _NamePattern(80, "user", "customer card"),
        _NamePattern(70, "tax_id", "customer id"),
        _NamePattern(69, "customer email", "address id"),
        _NamePattern(68, "email", "address id"),
        _NamePattern(67, "email", "address billing user order unknown"),
        _NamePattern(60, "customer user name"),
        _NamePattern(50, "customer name"),
        _NamePattern(48, "name billing|user"),
        _NamePattern(45, "phone", "customer id billing"),
        _NamePattern(42, "card id"),
    ],
    "order": [
        _NamePattern(100, "order id", "sales unknown"),
        _NamePattern(95, "invoice id", "sales purchase unknown"),
        _NamePattern(92, "order|invoice"),
        _NamePattern(91, "billing invoice", "id"),
        _NamePattern(90, "order name"),
        _NamePattern(85, "purchase|sales id", "unknown"),
        _NamePattern(84, "purchase order id"),  # As often the buyer's own number.
        _NamePattern(80, "purchase"),
        _NamePattern(60, "payment id"),
    ],
    "date": [
        _NamePattern(100, "order|purchase|sales date", "time created id unknown"),
        _NamePattern(98, "order|purchase|sales time|created", "unknown"),
        _NamePattern(95, "invoice date|time|created", "id billing unknown"),
        _NamePattern(90, "date", "time id unknown"),
        _NamePattern(85, "created", "date time unknown"),
        _NamePattern(74, "time", "unknown"),
        _NamePattern(72, "order|purchase|invoice"),
        _NamePattern(65, "payment", f"{_SALE} date time billing"),
        _NamePattern(62, "billing date"),
        _NamePattern(55, "place date", _SALE),
    ],
    "time": [_NamePattern(90, "time", _SALE)],
    "amount": [
        _NamePattern(100, "line money|total|subtotal|sales", f"{_MONEY} unknown"),
        _NamePattern(97, "line money|total|sales taxed", _MONEY),
        _NamePattern(96, "line money|total|sales net|gross", _MONEY),
        _NamePattern(90, "money|total|sales", f"{_SALE} total {_UNIT} unknown"),
        _NamePattern(88, "foreign money|total", f"{_MONEY} currency"),
        _NamePattern(90, "total price", f"{_SALE} {_UNIT} unknown"),
        _NamePattern(86, "money|total|sales taxed", f"{_MONEY} unknown"),
        _NamePattern(85, "money|total|sales net|gross", f"{_MONEY} unknown"),
        _NamePattern(80, "payment money|total", f"{_MONEY} net gross taxed unknown"),
        _NamePattern(76, "subtotal", _MONEY),
        _NamePattern(75, "order|purchase|invoice|line denomination", "net gross taxed"),
        _NamePattern(71, "taxed", _UNIT),
        _NamePattern(70, "net|gross|payment", _UNIT),
        _NamePattern(59, "money debit|credit", _UNIT),
        _NamePattern(58, "converted money|total", f"{_MONEY} currency net gross taxed"),
        _NamePattern(55, "total cost", f"{_SALE} line {_UNIT}"),
        _NamePattern(50, "purchase|denomination"),
    ],
    "price": [
        _NamePattern(101, "unit price taxed", f"line {_UNIT}"),
        _NamePattern(100, "unit price", f"line sales purchase net gross {_UNIT} unknown"),
        _NamePattern(90, "price", f"line {_SALE} payment {_UNIT} unknown"),
        _NamePattern(86, "price taxed", f"line {_UNIT}"),
        _NamePattern(85, "price net|gross", f"line {_UNIT}"),
        _NamePattern(80, "unit money", f"line {_UNIT}"),
        _NamePattern(50, "line cost"),
        _NamePattern(LAST_RESORT, "list|converted price", f"line unit {_UNIT}"),
    ],
    "quantity": [
        _NamePattern(100, "quantity", f"line created total {_SALE} unknown"),
        _NamePattern(50, "items", "id total"),
    ],
    "debit": [_NamePattern(90, "debit", f"money {_UNIT}")],
    "credit": [_NamePattern(90, "credit", f"money {_UNIT}")],
    "refunded": [
        _NamePattern(100, "refund money|total", f"{_SALE} line converted {_UNIT}"),
        _NamePattern(90, "refund", _UNIT),
        _NamePattern(50, "refund items"),
    ],
    "currency": [
        _NamePattern(90, "currency", f"{_SALE} id payment converted foreign unknown"),
        _NamePattern(50, "currency", f"{_MONEY} id line place billing"),
    ],
    "status": [
        _NamePattern(100, "payment status|state", _SALE),
        _NamePattern(90, "status", f"{_SALE} line"),
        _NamePattern(85, "state order|purchase|invoice"),
    ],
}


def rank(role: str, name: str) -> int:
    """How well a name fits a role, from 0 for not at all to about 100."""
    concepts = concepts_of(name)
    whole = max(pattern.fit(concepts) for pattern in _PATTERNS[role])
    steps = re.split("[/.]", name, maxsplit=1)
    if len(steps) == 2 and _PATH_STEP.fullmatch(" ".join(words_of(steps[0]))):
        return max(whole, rank(role, steps[1]) - 1)
    return whole
