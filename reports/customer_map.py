"""The customer map: a dot a customer while all are in the sample, otherwise their density."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from segmentry.reports.charts import CROWD, Chart, Pin
from segmentry.reports.rows import BinnedRow
from segmentry.reports.scales import Scale
from segmentry.reports.stored import StoredRun
from segmentry.reports.svg import placed_pins
from segmentry.reports.tables import TableRow

OPACITIES = (0.16, 0.32, 0.52, 0.75, 1.0)


@dataclass(frozen=True)
class MapAxisRow(BinnedRow):
    TABLE = "map_axes"
    label: str


@dataclass(frozen=True)
class MapCellsRow(TableRow):
    TABLE = "map_cells"
    first_axis: int
    second_axis: int
    segment_id: int
    first_bins: list[int]
    second_bins: list[int]
    shares: list[float]


def customer_maps(stored: StoredRun) -> list[Chart]:
    """One chart for each pair of axes. The first is the one on which most segments stand apart."""
    labels = {row.measure: row.label for row in stored.measures}
    axes, cells = stored.rows(MapAxisRow), stored.rows(MapCellsRow)
    charts = []
    for first, second in combinations(axes, 2):
        # Spending comes first among features and reads best upwards; a first component, across.
        x, y = (second, first) if labels.get(first.label) == "Spending" else (first, second)
        across, up = (labels.get(axis.label, axis.label) for axis in (x, y))
        alt = f"Map of the customers, coloured by segment. Across: {across}. Up: {up}."
        chart = Chart(
            "Customer map",
            _scale(stored, x),
            _scale(stored, y),
            alt,
            legend=[row.key for row in stored.clusters],
        )
        pair = first.position, second.position
        own = [row for row in cells if (row.first_axis, row.second_axis) == pair]
        if own:
            _add_density(chart, stored, own, x, y)
        _add_sample(chart, stored, x, y, with_dots=not own)
        charts.append(chart)
    return sorted(charts, key=lambda chart: -len(placed_pins(chart)))


def _scale(stored: StoredRun, row: MapAxisRow) -> Scale:
    """A feature's scale, or else a principal component's."""
    axis = row.axis.padded(0.03)
    measure = next((own for own in stored.measures if own.measure == row.label), None)
    return measure.scale(axis) if measure else Scale.titled(axis, row.label)


def _add_density(
    chart: Chart, stored: StoredRun, cells: list[MapCellsRow], x: MapAxisRow, y: MapAxisRow
) -> None:
    """Cells are shaded by customers per area, since bins of whole numbers differ in width."""
    x_edges, y_edges = np.array(x.edges), np.array(y.edges)
    widths, heights = np.diff(chart.x.axis.place(x_edges)), np.diff(chart.y.axis.place(y_edges))
    bins = [np.array([row.first_bins, row.second_bins]) for row in cells]
    bins = [pair if x.position < y.position else pair[::-1] for pair in bins]
    densities = [
        np.array(row.shares) / (widths[i] * heights[j])
        for row, (i, j) in zip(cells, bins, strict=True)
    ]
    # Each shade from the darkest holds a set share of the customers, whatever their number.
    steps = np.quantile(
        np.concatenate(densities),
        [0.03, 0.14, 0.35, 0.62],
        weights=np.concatenate([row.shares for row in cells]),
        method="inverted_cdf",
    )
    for row, (i, j), density in zip(cells, bins, densities, strict=True):
        shades = np.searchsorted(steps, density, side="right")
        for shade in np.unique(shades):
            a, b = i[shades == shade], j[shades == shade]
            across, up = (x_edges[a], x_edges[a + 1]), (y_edges[b], y_edges[b + 1])
            chart.boxes(across, up, stored.keys[row.segment_id].colour, OPACITIES[shade])


def _add_sample(
    chart: Chart, stored: StoredRun, x: MapAxisRow, y: MapAxisRow, *, with_dots: bool
) -> None:
    """Each segment's number stands at its median, unless it would hide most of its dots."""
    ids = np.array([row.segment_id for row in stored.sample])
    points = np.array([row.point for row in stored.sample])[:, [x.position, y.position]]
    is_crowded = len(points) > CROWD
    # In a crowd, dots on the same whole number would hide each other.
    blur = np.array([x.is_whole, y.is_whole]) * is_crowded * 0.35
    dots = points + np.random.default_rng(0).uniform(-blur, blur, points.shape)
    for segment in stored.clusters:
        own = ids == segment.segment_id
        if with_dots:
            chart.dots(
                dots[own, 0],
                dots[own, 1],
                "dot small" if is_crowded else "dot large",
                segment.key.colour,
            )
        if own.sum() >= 8:
            across, up = np.median(points[own], axis=0).tolist()
            chart.pins.append(Pin(across, up, segment.key))
