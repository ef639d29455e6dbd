"""The currency that a column of money names by itself."""

import re
from collections.abc import Sequence

from segmentry.sources.columns.concepts import CURRENCY_CODES, words_of

_CODES = {"$": "USD", "€": "EUR", "£": "GBP"}
_SYMBOL = re.compile(r"(?<![^\W\d])[$€£](?![^\W\d])")
"""With a letter beside it, as in k$ or R$, it is another unit."""


def named_currency(name: str, values: Sequence[str]) -> str | None:
    """From a name such as `Amount (EUR)` or `total_usd`, or from values such as `£12.50`."""
    found = {word.upper() for word in words_of(name) if word in CURRENCY_CODES.split()}
    found = found or {_CODES[s] for text in (name, *values) for s in _SYMBOL.findall(text)}
    return found.pop() if len(found) == 1 else None


def is_currency(text: str) -> bool:
    """Whether a cell of a currency column can be shown beside an amount, as an id cannot."""
    return bool(re.fullmatch(r"[^\d\s]{1,4}", text))
