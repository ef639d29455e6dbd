"""Each --describe-by column by segment, and what stands out in it."""

import math
from dataclasses import dataclass
from itertools import groupby

from segmentry.reports.charts import EVERYONE, Cell, Matrix
from segmentry.reports.formats import percents
from segmentry.reports.mix import mixes
from segmentry.reports.palette import Key
from segmentry.reports.privacy import masked
from segmentry.reports.rows import SegmentRow
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import TableRow

BREAKDOWN_COLUMNS = 240
"""The most columns, over all breakdowns. With many segments, those with findings take them."""
FINDINGS = 4


@dataclass(frozen=True)
class BreakdownRow(TableRow):
    TABLE = "breakdowns"
    attribute: str
    position: int
    value: str
    segment_id: int
    customers: int


@dataclass(frozen=True)
class Breakdown:
    attribute: str
    matrix: Matrix
    findings: list[tuple[Key, str]]


def breakdowns(stored: StoredRun) -> list[Breakdown]:
    by_attribute = groupby(stored.rows(BreakdownRow), key=lambda row: row.attribute)
    # A customer has many values of a column of lines, so it is shown as a mix instead.
    of_lines = {mix.column for mix in stored.once(mixes)}
    found = [
        _breakdown(stored, name, list(rows)) for name, rows in by_attribute if name not in of_lines
    ]
    found = [breakdown for breakdown in found if len(breakdown.matrix.rows) > 1]
    found.sort(key=lambda breakdown: not breakdown.findings)
    return found[: BREAKDOWN_COLUMNS // (len(stored.segments) + 1)]


def _breakdown(stored: StoredRun, attribute: str, rows: list[BreakdownRow]) -> Breakdown:
    segments, total = [row for row in stored.segments if row.customers], stored.run.customers
    grouped = groupby(rows, key=lambda row: (row.position, masked(row.value)))
    values = [
        (value, {row.segment_id: row.customers for row in own}) for (_, value), own in grouped
    ]
    everyone = [sum(counts.values()) / total for _, counts in values]
    columns, contrasts = [], []
    for segment in segments:
        shares = [counts.get(segment.segment_id, 0) / segment.customers for _, counts in values]
        cells = []
        for (value, _), share, overall, said, against in zip(
            values, shares, everyone, percents(shares), percents(everyone), strict=True
        ):
            effect = _clear_effect(segment, share, overall) if value != "(other)" else 0
            cells.append(Cell(said, effect * 1.8))
            if effect:
                text = f'"{value}" makes up {said}, against {against} overall'
                # What a segment has more of is of more use than what it lacks.
                contrasts.append((max(effect, -effect / 2), segment.key, text))
        columns.append(cells)
    columns.append([*map(Cell, percents(everyone))])
    table = [(value, [column[i] for column in columns]) for i, (value, _) in enumerate(values)]
    strongest: dict[Key, str] = {}
    for _, key, text in sorted(contrasts, key=lambda contrast: -contrast[0]):
        strongest.setdefault(key, text)
    matrix = Matrix(f"By {attribute}", [*(row.key for row in segments), EVERYONE], table)
    return Breakdown(attribute, matrix, list(strongest.items())[:FINDINGS])


def _clear_effect(segment: SegmentRow, share: float, overall: float) -> float:
    """Cohen's h, which sizes a difference of shares alike for rare and common values.

    It is 0 for segment 0, and where the difference is small or chance could explain it.
    """
    error = math.sqrt(overall * (1 - overall) / segment.customers * (1 - segment.customer_share))
    effect = 2 * (math.asin(math.sqrt(share)) - math.asin(math.sqrt(overall)))
    is_clear = abs(share - overall) > max(3 * error, 3 / segment.customers, 0.015)
    return effect if is_clear and abs(effect) >= 0.1 and segment.segment_id else 0
