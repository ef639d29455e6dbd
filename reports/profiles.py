"""Segments beside the typical customer: the heat map, the distributions and the map."""

from dataclasses import dataclass, replace

import numpy as np

from segmentry.profiles.wording import MISSING
from segmentry.reports.charts import CELLS, EVERYONE, Cell, Chart, Matrix, laned
from segmentry.reports.customer_map import customer_maps
from segmentry.reports.rows import DistributionRow
from segmentry.reports.stored import ShownMeasure, StoredRun

HISTOGRAMS = 200
"""The most histograms on a page, over all measures and segments."""


@dataclass(frozen=True)
class Histograms:
    measure: ShownMeasure
    chart: Chart


@dataclass(frozen=True)
class ProfilesSection:
    heat_map: Matrix
    distributions: list[Histograms]
    maps: list[Chart]


def profiles_section(stored: StoredRun) -> ProfilesSection:
    return ProfilesSection(heat_map(stored), distributions(stored), customer_maps(stored))


def heat_map(stored: StoredRun) -> Matrix:
    keys = [row.key for row in stored.clusters]
    rows = []
    for measure in stored.telling(min(60, CELLS // (len(keys) + 1))):
        own = (measure.by_segment.get(row.segment_id) for row in stored.clusters)
        cells = [_median(measure, row) for row in own]
        rows.append((measure.label, [*cells, Cell(measure.show(measure.median))]))
    everyone = replace(EVERYONE, name="segmented") if 0 in stored.keys else EVERYONE
    return Matrix("Each segment's median", [*keys, everyone], rows)


def _median(measure: ShownMeasure, own: DistributionRow | None) -> Cell:
    if not own:
        return Cell(MISSING)
    return Cell(measure.show(own.median), 0 if own.median == measure.median else 2 * own.rank - 1)


def distributions(stored: StoredRun) -> list[Histograms]:
    count = min(18, max(3, HISTOGRAMS // len(stored.clusters)))
    return [Histograms(own, _histograms(stored, own)) for own in stored.telling(count)]


def _histograms(stored: StoredRun, measure: ShownMeasure) -> Chart:
    own = [(row.key, measure.by_segment.get(row.segment_id)) for row in stored.clusters]
    medians = ", ".join(f"{key.name} {measure.show(row.median)}" for key, row in own if row)
    alt = f"{measure.label} in each segment. Medians: {medians}."
    chart = laned(
        measure.label, measure.scale(measure.axis, is_titled=False), [key for key, _ in own], alt
    )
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
