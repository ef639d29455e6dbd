"""The cells that stand for no value, such as NULL, #N/A and "(not set)", in Python and in SQL."""

import re

from segmentry.sources.columns.vocabulary import cell_words
from segmentry.sources.engine import Engine

_SPACE = "\\s\u00a0\u2009\u202f\u3000"


def _whole_cell(words: str) -> str:
    return rf"(?i)[{_SPACE}(<#\[]*({words})?[{_SPACE})>\]]*"


_MISSING = _whole_cell(cell_words("missing"))
_NO_ID = _whole_cell(f"{cell_words('missing')}|{cell_words('nobody')}")
_match_missing = re.compile(_MISSING).fullmatch


def is_missing(cell: str) -> bool:
    """Whether a cell is empty, or holds a word for empty."""
    return _match_missing(cell) is not None


def is_id(cell: str) -> bool:
    """Whether a cell could tell one customer from another, as "guest" and NULL cannot."""
    return re.fullmatch(_NO_ID, cell) is None


def define_missing(engine: Engine) -> None:
    """Give queries the macros `is_missing` and `is_no_id`."""
    engine.rows("staging/missing", missing=_MISSING, no_id=_NO_ID)
