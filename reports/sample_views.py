"""The sample as k-means sees it: the replay of a fit, and other methods' groups beside ours."""

from collections import Counter
from dataclasses import dataclass
from itertools import count

import numpy as np

from segmentry.profiles.axes import Axis
from segmentry.profiles.maps import principal_plane
from segmentry.profiles.population import Floats, Indices
from segmentry.profiles.wording import number
from segmentry.reports.charts import CROWD, Chart, DotStyle
from segmentry.reports.palette import GREY, INK, colour_at
from segmentry.reports.scales import Scale
from segmentry.reports.stored import StoredRun
from segmentry.reports.svg import points
from segmentry.reports.tables import TableRow

FRAMES = 25
"""The most iterations that are replayed: the first ones, where things move, and the last."""


@dataclass(frozen=True)
class IterationRow(TableRow):
    TABLE = "fit_iterations"
    iteration: int
    wcss: float
    centers: list[list[float]]


@dataclass(frozen=True)
class OpinionRow(TableRow):
    TABLE = "second_opinions"
    method: str
    clusters: int
    agreement: float


@dataclass(frozen=True)
class OpinionLabelRow(TableRow):
    TABLE = "second_opinion_labels"
    method: str
    customer_id: str
    label: int


@dataclass(frozen=True)
class OpinionChart:
    opinion: OpinionRow | None
    """None for the run's own segments."""
    chart: Chart


@dataclass(frozen=True)
class ReplayFrame:
    iteration: int
    wcss: str
    centers: list[tuple[int, int]]
    labels: str
    """A letter for each customer: A for the first centre, and so on."""


@dataclass(frozen=True)
class ReplayScript:
    """What replay.js draws, in the units of the SVG."""

    points: list[tuple[int, int]]
    colours: list[str]
    frames: list[ReplayFrame]


@dataclass(frozen=True)
class Replay:
    chart: Chart
    """Its last step, which is what shows without JavaScript."""
    script: ReplayScript


class SampleView:
    """The scaled sample on its two main directions, or on its own axes if it has only two."""

    def __init__(self, stored: StoredRun) -> None:
        self.stored = stored
        self.scaled = np.array([row.scaled for row in stored.sample])
        self.ours = np.array([row.segment_id for row in stored.sample])
        width = self.scaled.shape[1]
        self.plane = principal_plane(self.scaled)[1].T if width > 2 else np.eye(width, 2)
        self.points = self.scaled @ self.plane
        if width == 1:  # Spread out upwards, only so that the dots can be seen.
            self.points[:, 1] = np.arange(len(self.points)) * 0.618 % 1 - 0.5

    def replay(self, iterations: list[IterationRow]) -> Replay | None:
        if len(iterations) < 2 or len(iterations[0].centers) < 2:
            return None
        shown = [*iterations[:-1][: FRAMES - 1], iterations[-1]]
        centers = np.array([row.centers for row in shown])
        labels = [self._nearest(own) for own in centers]
        colours = self._colours(labels[-1], range(centers.shape[1]))
        chart = self._chart(labels[-1], colours, "The sample, coloured by nearest centre.")
        xs, ys = (centers[-1] @ self.plane).T
        chart.dots(xs, ys, "dot large", INK)
        frames = [
            ReplayFrame(
                row.iteration,
                number(row.wcss),
                points(chart, *(own @ self.plane).T),
                (nearest + ord("A")).astype(np.uint8).tobytes().decode("latin-1"),
            )
            for row, own, nearest in zip(shown, centers, labels, strict=True)
        ]
        return Replay(
            chart, ReplayScript(points(chart, *self.points.T), [*colours.values()], frames)
        )

    def opinions(self) -> list[OpinionChart]:
        """Our segments, and then each other method's groups of the same customers."""
        opinions = self.stored.rows(OpinionRow)
        if not opinions:
            return []
        given = {(r.method, r.customer_id): r.label for r in self.stored.rows(OpinionLabelRow)}
        colours = {id_: key.colour for id_, key in self.stored.keys.items()}
        charts = [
            OpinionChart(None, self._chart(self.ours, colours, "The sample, coloured by segment."))
        ]
        for row in opinions:
            labels = np.array(
                [given.get((row.method, r.customer_id), -1) for r in self.stored.sample]
            )
            colours = self._colours(labels, np.unique(labels[labels >= 0]).tolist()) | {-1: GREY}
            alt = f"The sample, coloured by the {row.clusters} groups that {row.method} found."
            charts.append(OpinionChart(row, self._chart(labels, colours, alt)))
        return charts

    def _nearest(self, centers: Floats) -> Indices:
        distances = [((self.scaled - center) ** 2).sum(axis=1) for center in centers]
        return np.asarray(np.argmin(distances, axis=0))

    def _colours(self, labels: Indices, groups: range | list[int]) -> dict[int, str]:
        """A group takes the colour of the segment that it overlaps most, or one that none has."""
        matched: dict[int, str] = {}
        overlaps = Counter(zip(labels.tolist(), self.ours.tolist(), strict=True))
        for (label, segment_id), _ in overlaps.most_common():
            colour = self.stored.keys[segment_id].colour
            if label in groups and label not in matched and colour not in matched.values():
                matched[label] = colour
        used = {row.colour for row in self.stored.clusters}
        spare = (colour_at(place) for place in count() if place not in used)
        return {group: matched.get(group) or next(spare) for group in groups}

    def _chart(self, labels: Indices, colours: dict[int, str], alt: str) -> Chart:
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        margins = np.where(high > low, high - low, 1) * 0.04
        x, y = (Scale(Axis(a, b)) for a, b in zip(low - margins, high + margins, strict=True))
        chart = Chart("The sample, in scaled units", x, y, alt)
        style: DotStyle = "dot small" if len(labels) > CROWD else "dot"
        for label in np.unique(labels).tolist():
            xs, ys = self.points[labels == label].T
            chart.dots(xs, ys, style, colours[label])
        return chart
