"""The ways to write a number. The patterns serve Python and DuckDB alike."""

import re
from dataclasses import dataclass

from segmentry.sources.columns.concepts import CURRENCY_CODES

CURRENCY = (
    f"[A-Z]{{0,3}}[$€£¥￥₹₽₩₺₪₫฿₴₦₱]|(?i:{'|'.join(CURRENCY_CODES.split())}|euros?)"
    r"|kr\.?|zł|Kč|Ft|Rs\.?|Fr\.?|lei|Rp\.?|RM|円|元"
)
AMBIGUOUS = r"^[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*$"
_SPACES = " \t\u00a0\u202f\u2009"
_AFFIX = f"(?:[-+\u2212\u2013()%'{_SPACES}]|{CURRENCY}){{0,6}}"
_SIDE = "(?:[CD][Rr])?"


def _pattern(mark: str, thousands: str) -> str:
    group = f"[{thousands}'\u2019{_SPACES}]"
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{2,3}})*{group}[0-9]{{3}}"
    digits = f"(?:(?:{whole})(?:[{mark}][0-9]+)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    return f"^{_AFFIX}({digits})(?:[{mark}][-\u2013]*)?{_AFFIX}{_SIDE}$"


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
"""For each decimal mark, a whole cell, with its digits as the first group."""
PLAIN = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_EITHER = "|".join(PATTERNS.values())


@dataclass(frozen=True)
class Notation:
    """How to read a text column's numbers."""

    mark: str | None = "."
    """The decimal mark. None reads only whole numbers, for want of evidence so far."""
    is_plain: bool = True
    """Whether a cast reads them: no symbols, no thousands marks, no brackets."""

    @property
    def pattern(self) -> str:
        return PATTERNS[self.mark or "."]


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    if PLAIN.fullmatch(cell):
        return True
    return len(cell) < 60 and bool(re.search("[0-9]", cell) and re.match(_EITHER, cell))
