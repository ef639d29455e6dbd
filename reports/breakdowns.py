"""Each --describe-by column by segment, and what stands out in it."""

import math
from dataclasses import dataclass
from itertools import groupby

from segmentry.profiles.wording import percent
from segmentry.reports.charts import EVERYONE, Cell, Matrix
from segmentry.reports.mix import mixes
from segmentry.reports.palette import Key
from segmentry.reports.privacy import masked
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
    table, contrasts = [], []
    for (_, value), group in groupby(rows, key=lambda row: (row.position, masked(row.value))):
        counts = {row.segment_id: row.customers for row in group}
        overall, cells = sum(counts.values()) / total, []
        for segment in segments:
            share = counts.get(segment.segment_id, 0) / segment.customers
            error = math.sqrt(
                overall * (1 - overall) / segment.customers * (1 - segment.customer_share)
            )
            # Cohen's h sizes a difference of shares alike for rare and common values.
            effect = 2 * (math.asin(math.sqrt(share)) - math.asin(math.sqrt(overall)))
            is_clear = (
                abs(share - overall) > 3 * error and abs(share - overall) * segment.customers >= 3
            )
            cells.append(Cell(percent(share), effect * 1.8 if is_clear else 0))
            if is_clear and abs(effect) >= 0.1 and segment.segment_id and value != "(other)":
                text = f'"{value}" makes up {percent(share)}, against {percent(overall)} overall'
                # What a segment has more of is of more use than what it lacks.
                contrasts.append((max(effect, -effect / 2), segment.key, text))
        table.append((value, [*cells, Cell(percent(overall))]))
    strongest: dict[Key, str] = {}
    for _, key, text in sorted(contrasts, key=lambda contrast: -contrast[0]):
        strongest.setdefault(key, text)
    matrix = Matrix(f"By {attribute}", [*(row.key for row in segments), EVERYONE], table)
    return Breakdown(attribute, matrix, list(strongest.items())[:FINDINGS])
