"""The rows of a text file or sheet that hold no data: titles, subtotals, totals and remarks."""

import re
from collections.abc import Sequence

from segmentry.sources.engine import Engine
from segmentry.sources.parsing import numbers
from segmentry.sources.parsing.layout import BLANK, TOTAL
from segmentry.sources.parsing.numbers import Notation
from segmentry.sources.readers.part import Part

_LABEL = re.compile(
    rf"\W*({TOTAL}|sum|summa|suma|somme|average|count)"
    r"(\W+(general|général|sales|amount|revenue|orders|result|of|all|rows|\d+))*\W*",
    re.IGNORECASE,
)
# Over a row's cells, each followed by ¦. No other cell may hold a word. "Total Wine" may be a
# customer, so beside a label with more words there may be no date either.
_WORDLESS = r"([^\pL¦]*¦)*"
_NUMBERS = r"([^\pL\d¦]*[\d,]*\.?[\d,]*[^\pL\d¦]*¦)*"
_SUBTOTAL = (
    rf"(?i)^{_WORDLESS}\s*({TOTAL}:?|total (for|für|pour) [^¦]*)\s*¦{_WORDLESS}$"
    rf"|^{_NUMBERS}\s*({TOTAL}[ :][^¦]*|[^¦]* ({TOTAL}|ergebnis)|\*+)\s*¦{_NUMBERS}$"
)
_HINT = re.compile(r"total|\b(all|sum|summe|gesamt)\b", re.IGNORECASE)
_ROWS = 6


def mark_non_data_rows(engine: Engine, part: Part, fields: Sequence[str]) -> None:
    """Add the column `_aside` to a part's table, and set it where a row is not data."""
    engine.rows("staging/tidy", part=part, blank=BLANK, label=TOTAL, subtotal=_SUBTOTAL)
    _mark_footers(engine, part, fields)


def _mark_footers(engine: Engine, part: Part, fields: Sequence[str]) -> None:
    """The last rows need no label, if they are remarks or sums."""
    rows = engine.rows("probes/last_rows", part=part, fields=fields, count=_ROWS + 20)
    above = [cells for _, *cells in rows[_ROWS:] or rows[-1:]]
    usual = [i for i in range(len(fields)) if all(cells[i] for cells in above)]
    found = []
    for row, *cells in rows[: min(_ROWS, len(rows) - 1)]:
        words = [cell for cell in cells if cell and not numbers.is_number(cell) and cell != "-"]
        is_labelled = bool(words) and all(map(_LABEL.fullmatch, words))
        is_remark = len(usual) > 2 and words == cells[:1] and not any(cells[1:])
        has_gaps = not words and not all(cells[i] for i in usual)
        may_be_sum = has_gaps or (len(words) == 1 and _HINT.search(words[0]))
        if not (is_labelled or is_remark or (may_be_sum and _is_sum(engine, part, fields, row))):
            break
        found.append(row)
    if found:
        engine.rows("staging/mark_footers", {"rows": found}, part=part)


def _is_sum(engine: Engine, part: Part, fields: Sequence[str], row: int) -> bool:
    """Whether one of a row's numbers is the sum of those above it."""
    notations = [Notation(mark, is_plain=False) for mark in numbers.PATTERNS]
    return bool(
        engine.row("probes/is_sum", {"row": row}, part=part, fields=fields, notations=notations)[0]
    )
