"""Segments beside the typical customer: the heat map, the distributions and the breakdowns."""

import math
from dataclasses import dataclass
from itertools import groupby
from types import SimpleNamespace as Row

import numpy as np

from segmentry.profiles.wording import MISSING, percent
from segmentry.reports.charts import CELLS, EVERYONE, Cell, Chart, Matrix, laned
from segmentry.reports.palette import Key
from segmentry.reports.privacy import masked
from segmentry.reports.scales import Scale
from segmentry.reports.stored import StoredRun

HISTOGRAMS = 200
"""The most histograms on a page, over all measures and segments."""
BREAKDOWN_COLUMNS = 240
"""The most columns, over all breakdowns. With many segments, those with findings take them."""
FINDINGS = 4


def heat_map(stored: StoredRun) -> Matrix:
    keys = [row.key for row in stored.clusters]
    rows = []
    for measure in stored.telling(min(60, CELLS // (len(keys) + 1))):
        own = (measure.by_segment.get(row.segment_id) for row in stored.clusters)
        cells = [_median(measure, row) for row in own]
        rows.append((measure.label, [*cells, Cell(measure.show(measure.median))]))
    return Matrix([*keys, EVERYONE], rows)


def _median(measure: Row, own: Row | None) -> Cell:
    if not own:
        return Cell(MISSING)
    return Cell(measure.show(own.median), 0 if own.median == measure.median else 2 * own.rank - 1)


def distributions(stored: StoredRun) -> list[tuple[Row, Chart]]:
    count = min(18, max(3, HISTOGRAMS // len(stored.clusters)))
    return [(measure, _histograms(stored, measure)) for measure in stored.telling(count)]


def _histograms(stored: StoredRun, measure: Row) -> Chart:
    own = [(row.key, measure.by_segment.get(row.segment_id)) for row in stored.clusters]
    medians = ", ".join(f"{key.name} {measure.show(row.median)}" for key, row in own if row)
    alt = f"{measure.label} in each segment. Medians: {medians}."
    chart = laned(Scale.stored(measure), [key for key, _ in own], alt)
    widths = np.diff(chart.x.axis.place(measure.edges))
    for lane, (key, row) in enumerate(own, start=1):
        if row:
            density = np.array(row.customers) / widths
            heights = np.concatenate([[0], np.repeat(density / density.max() * 0.82, 2), [0]])
            is_corner = np.convolve(heights, [1, 1, 1], "same") > 0  # Empty stretches need none.
            xs = np.repeat(measure.edges, 2)
            chart.line(xs[is_corner], heights[is_corner] - lane, "area", key.colour)
            chart.line([row.median] * 2, [-lane, 0.9 - lane], "median")
    chart.upright(measure.median, "guide")
    return chart


@dataclass(frozen=True)
class Breakdown:
    attribute: str
    matrix: Matrix
    findings: list[tuple[Key, str]]


def breakdowns(stored: StoredRun) -> list[Breakdown]:
    by_attribute = groupby(stored.rows("breakdowns"), key=lambda row: row.attribute)
    found = [_breakdown(stored, attribute, list(rows)) for attribute, rows in by_attribute]
    found = [breakdown for breakdown in found if len(breakdown.matrix.rows) > 1]
    found.sort(key=lambda breakdown: not breakdown.findings)
    return found[: BREAKDOWN_COLUMNS // (len(stored.segments) + 1)]


def _breakdown(stored: StoredRun, attribute: str, rows: list[Row]) -> Breakdown:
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
    matrix = Matrix([*(row.key for row in segments), EVERYONE], table)
    return Breakdown(attribute, matrix, list(strongest.items())[:FINDINGS])
