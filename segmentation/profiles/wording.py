"""Numbers and column names as a person would write them."""

import math
import re
from collections.abc import Sequence

from segmentry.sources import words

MISSING = "\N{EN DASH}"
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_SPELLED_OUT = {
    "acct": "account",
    "amt": "amount",
    "avg": "average",
    "bal": "balance",
    "cmp": "campaign",
    "cnt": "count",
    "freq": "frequency",
    "oneoff": "one-off",
    "pct": "percent",
    "prc": "percent",
    "prod": "product",
    "prods": "products",
    "qty": "quantity",
    "tot": "total",
    "trx": "transactions",
    "txn": "transaction",
    "txns": "transactions",
}


def exact(value: float) -> str:
    """Every digit of a short number, such as a rule's threshold."""
    return f"{value + 0.0:,.15g}"


def number(value: float | None) -> str:
    """Three significant digits, or more where they stand before the point: 0.0457, 12.5, 3,712."""
    if value is None or not math.isfinite(value):
        return MISSING
    if 100 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:.3g}"


def amount(value: float | None) -> str:
    """Money as `number` gives it, but with its cents where they matter: 58.50, 3,712."""
    return f"{value:.2f}" if value is not None and 0.1 <= abs(value) < 100 else number(value)


def in_currency(digits: str, currency: str | None) -> str:
    """A written number with the currency, if any, between its sign and its digits."""
    if not currency:
        return digits
    symbol = _SYMBOLS.get(currency, currency)
    space = "\N{NO-BREAK SPACE}" if symbol[-1].isalpha() else ""
    sign = "-" if digits.startswith("-") else ""
    return f"{sign}{symbol}{space}{digits.removeprefix('-')}"


def percent(share: float | None, digits: int = 0) -> str:
    """A share that never rounds to all or to nothing unless it is."""
    if share is None:
        return MISSING
    step = 10.0**-digits
    if 0 < abs(share) * 100 <= step / 2:
        return f"<{step:g}%"
    if 100 - step / 2 <= share * 100 < 100 - 1e-9:
        return f">{100 - step:g}%"
    return f"{share * 100:.{digits}f}%"


def counted(count: float, noun: str) -> str:
    """`1 order`, `4 orders`."""
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    return words.listed(items, most=len(items), quote="")


def capital(text: str) -> str:
    """The first letter in upper case and, unlike `str.capitalize`, the rest as it is."""
    return text[:1].upper() + text[1:]


def plain(column: str) -> str:
    """A column's words without its unit: `Annual Income (k$)` gives `annual income`."""
    text = re.sub(r"\(.*?\)|\[.*?\]", " ", column)
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|[_,]", " ", text)
    is_mixed = not text.isupper()  # Only then is a word in capitals an abbreviation.
    kept = [word if is_mixed and word.isupper() else word.lower() for word in text.split()]
    return " ".join(kept) or column.replace(",", " ")


def label(column: str) -> str:
    """A column's words with abbreviations spelled out: `MntFruits` gives `spending on fruits`."""
    first, *rest = [_SPELLED_OUT.get(word.lower(), word) for word in plain(column).split()] or [""]
    if first == "mnt" and rest:
        return "spending on " + " ".join(rest)
    if first in ("num", "n", "nb", "nbr", "number") and rest and rest != ["of"]:
        return " ".join(rest[1:] if rest[0] == "of" else rest)
    return " ".join([first, *rest])
