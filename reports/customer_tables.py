"""What the page says of a customer table, whose columns are known only by their names."""

import re
from collections import Counter

from segmentry.profiles.names.actions import tells_of_spending
from segmentry.profiles.wording import label
from segmentry.reports.rows import SegmentRow
from segmentry.reports.stored import ShownMeasure, StoredRun

COLUMNS = 3


def spending_columns(stored: StoredRun) -> list[ShownMeasure]:
    """The features that stand in for revenue, where the source has none."""
    if any(row.revenue is not None for row in stored.clusters):
        return []
    return [own for own in stored.measures if own.is_feature and tells_of_spending(own.measure)]


def typical_spending(stored: StoredRun, segment: SegmentRow) -> float:
    medians = (own.by_segment.get(segment.segment_id) for own in stored.once(spending_columns))
    return sum(row.median for row in medians if row)


def spoken_of(stored: StoredRun, segment: SegmentRow) -> list[ShownMeasure]:
    """The features in a segment's name, then those in its rule, as far as a card has room."""
    features = [own for own in stored.measures if own.is_feature]
    named = []
    for part in segment.name.lower().split(", "):
        fitting = [own for own in features if part.endswith(" " + label(own.measure).lower())]
        named += sorted(fitting, key=lambda own: len(label(own.measure)))[-1:]
    ruled = [
        own
        for own in sorted(features, key=lambda own: -_unusualness(own, segment))
        if re.search(rf"(^|and |or |either ){re.escape(own.measure)} is ", segment.rule or "")
    ]
    return _first([*named, *ruled] or stored.telling(COLUMNS))


def most_spoken_of(stored: StoredRun) -> list[ShownMeasure]:
    """The features that most cards show, for the table of all segments."""
    shown = Counter(own.measure for row in stored.clusters for own in spoken_of(stored, row))
    features = [own for own in stored.measures if own.is_feature]
    return _first(sorted(features, key=lambda own: (-shown[own.measure], -own.apart)))


def _unusualness(measure: ShownMeasure, segment: SegmentRow) -> float:
    own = measure.by_segment.get(segment.segment_id)
    return abs(own.rank - 0.5) if own else 0


def _first(measures: list[ShownMeasure]) -> list[ShownMeasure]:
    distinct = list({own.measure: own for own in measures}.values())
    return sorted(distinct[:COLUMNS], key=lambda own: own.position)
