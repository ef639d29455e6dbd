"""The rows of a text file or sheet that hold no data: titles, subtotals, totals and remarks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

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
_HINT = re.compile(rf"total|\b(all|sum|{TOTAL})\b", re.IGNORECASE)
_FOOTER_ROWS = 6
LAST_ROWS = _FOOTER_ROWS + 20
"""The rows that judging the footers takes: those above them show which cells are usually filled."""


@dataclass(frozen=True)
class RowPatterns:
    """What sql/staging/row_rules.sql looks for."""

    blank: str = BLANK
    total: str = TOTAL
    subtotal: str = _SUBTOTAL
    label_columns: int = 12
    """A label is looked for in this many columns, so that a wide file need not be read whole."""


def mark_non_data_rows(engine: Engine, part: Part, fields: Sequence[str]) -> None:
    """Add the column `_aside` to a staged part's table, and set it where a row is not data."""
    engine.rows("staging/tidy", part=part, patterns=RowPatterns())
    rows = engine.rows("probes/last_rows", part=part, fields=fields, count=LAST_ROWS)
    footers = []
    for (row, *_), is_sure in zip(rows, _footers([cells for _, *cells in rows]), strict=False):
        if not (is_sure or _is_sum(engine, part, fields, row)):
            break
        footers.append(row)
    if footers:
        engine.rows("staging/mark_footers", {"rows": footers}, part=part)


def may_have_footer(last_rows: Sequence[Sequence[str]]) -> bool:
    """Whether the last row could be a remark or a sum. The rows are given from the end."""
    return next(_footers(last_rows), None) is not None


def _footers(rows: Sequence[Sequence[str]]) -> Iterator[bool]:
    """For each row from the end that could be a footer: whether it is one even if it is no sum."""
    above = rows[_FOOTER_ROWS:] or rows[-1:]
    usual = [i for i, cells in enumerate(zip(*above, strict=False)) if all(cells)]
    for cells in rows[: min(_FOOTER_ROWS, len(rows) - 1)]:
        words = [cell for cell in cells if cell and not numbers.is_number(cell) and cell != "-"]
        is_labelled = bool(words) and all(map(_LABEL.fullmatch, words))
        is_remark = len(usual) > 2 and words == list(cells[:1]) and not any(cells[1:])
        has_gaps = not words and not all(cells[i] for i in usual)
        if not (is_labelled or is_remark or has_gaps or any(map(_HINT.search, words))):
            return
        yield is_labelled or is_remark


def _is_sum(engine: Engine, part: Part, fields: Sequence[str], row: int) -> bool:
    """Whether one of a row's numbers is the sum of those above it."""
    notations = [Notation(mark, is_plain=False) for mark in numbers.PATTERNS]
    return bool(
        engine.row("probes/is_sum", {"row": row}, part=part, fields=fields, notations=notations)[0]
    )
