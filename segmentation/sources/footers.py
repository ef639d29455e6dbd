"""Totals and remarks at the foot of a text file or sheet."""

import re
from collections.abc import Sequence

from segmentry.sources import numbers
from segmentry.sources.engine import Engine
from segmentry.sources.numbers import Notation
from segmentry.sources.part import Part

_LABEL = re.compile(
    r"\W*((grand|sub|overall|report|order|sales)\W?)?"
    r"(totals?|sum|summe|gesamt\w*|totale?s?|totaal|summa|suma|somme|average|count|合計|合计)"
    r"(\W+(general|général|sales|amount|revenue|orders|result|of|all|rows|\d+))*\W*",
    re.IGNORECASE,
)
_HINT = re.compile(r"total|\b(all|sum|summe|gesamt)\b", re.IGNORECASE)
_ROWS = 6


def mark_footers(engine: Engine, part: Part, fields: Sequence[str]) -> None:
    """Set `_aside` on the last rows, for as long as they are not data."""
    rows = engine.rows("last_rows", part=part, fields=fields, count=_ROWS + 20)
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
        engine.rows("mark_footers", {"rows": found}, part=part)


def _is_sum(engine: Engine, part: Part, fields: Sequence[str], row: int) -> bool:
    """Whether one of a row's numbers is the sum of those above it."""
    notations = [Notation(mark, is_plain=False) for mark in numbers.PATTERNS]
    return bool(
        engine.row("is_sum", {"row": row}, part=part, fields=fields, notations=notations)[0]
    )
