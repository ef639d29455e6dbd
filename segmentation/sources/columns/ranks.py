"""How well a column's name fits a role, such as customer, date or amount."""

from dataclasses import dataclass

from segmentry.sources.columns.concepts import concepts_of

SURE = 75
"""From this rank on, a name leaves no doubt about its column."""
_UNKNOWN_WORD_COST = 30
_SALE = "order purchase sales invoice"
_UNIT = "denomination cents micros"
_MONEY = f"{_SALE} payment money total price {_UNIT}"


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
        _Rule(70, "tax_id", "customer id"),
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
        _Rule(91, "billing invoice", "id"),
        _Rule(90, "order name"),
        _Rule(85, "purchase|sales id", "unknown"),
        _Rule(80, "purchase"),
        _Rule(60, "payment id"),
    ],
    "date": [
        _Rule(100, "order|purchase|sales date", "time created id unknown"),
        _Rule(98, "order|purchase|sales time|created", "unknown"),
        _Rule(95, "invoice date|time|created", "id billing unknown"),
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
        _Rule(97, "line money|total|sales taxed", _MONEY),
        _Rule(96, "line money|total|sales net|gross", _MONEY),
        _Rule(90, "money|total|sales", f"{_SALE} total {_UNIT} unknown"),
        _Rule(90, "total price", f"{_SALE} {_UNIT} unknown"),
        _Rule(86, "money|total|sales taxed", f"{_MONEY} unknown"),
        _Rule(85, "money|total|sales net|gross", f"{_MONEY} unknown"),
        _Rule(80, "payment money|total", f"{_MONEY} net gross taxed unknown"),
        _Rule(76, "subtotal", _MONEY),
        _Rule(71, "taxed", _UNIT),
        _Rule(70, "net|gross|payment", _UNIT),
        _Rule(59, "money debit|credit", _UNIT),
        _Rule(58, "converted money|total", _MONEY),
        _Rule(55, "total cost", f"{_SALE} line {_UNIT}"),
        _Rule(50, "purchase|denomination"),
    ],
    "price": [
        _Rule(101, "unit price taxed", f"line {_UNIT}"),
        _Rule(100, "unit price", f"line sales purchase net gross {_UNIT} unknown"),
        _Rule(90, "price", f"line {_SALE} payment {_UNIT} unknown"),
        _Rule(86, "price taxed", f"line {_UNIT}"),
        _Rule(85, "price net|gross", f"line {_UNIT}"),
        _Rule(80, "unit money", f"line {_UNIT}"),
        _Rule(50, "line cost"),
    ],
    "quantity": [
        _Rule(100, "quantity", f"line created total {_SALE} unknown"),
        _Rule(50, "items", "id total"),
    ],
    "debit": [_Rule(90, "debit", f"money {_UNIT}")],
    "credit": [_Rule(90, "credit", f"money {_UNIT}")],
    "refunded": [
        _Rule(100, "refund money|total", f"{_SALE} line converted {_UNIT}"),
        _Rule(90, "refund", _UNIT),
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
