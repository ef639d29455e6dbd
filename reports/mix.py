"""What each segment buys more of than others, from `segment_mix`."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from statistics import median

from segmentry.profiles.mix import MISSING, OTHER
from segmentry.profiles.wording import percent
from segmentry.reports.charts import EVERYONE, Cell, Matrix
from segmentry.reports.formats import percents
from segmentry.reports.palette import Key
from segmentry.reports.privacy import masked
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import TableRow
from segmentry.sources.columns.goods import is_of_goods

SHOWN = 12
"""The values with most revenue that a table has, beside those of the findings."""
FINDINGS = 2
FEWEST_BUYERS = 5


@dataclass(frozen=True)
class MixRow(TableRow):
    TABLE = "segment_mix"
    column_name: str
    position: int
    value: str
    segment_id: int
    revenue: float
    revenue_share: float | None
    buyers: int
    buyer_share: float
    lift: float | None
    lift_se: float | None

    @property
    def clear_lift(self) -> float:
        """The lift, or 1 if it is slight, or chance or a few large customers could explain it."""
        if self.value in (OTHER, MISSING) or self.buyers < FEWEST_BUYERS:
            return 1.0
        if not self.lift or self.lift < 0 or self.lift_se is None:
            return 1.0
        # It must move a point of the segment's spending, or else be large.
        points = (self.revenue_share or 0) * abs(1 - 1 / self.lift)
        least = 0.05 if points >= 0.01 else 0.25
        return self.lift if abs(self.lift - 1) > max(3 * self.lift_se, least) else 1.0


@dataclass(frozen=True)
class Favourite:
    """A value that a segment spends clearly more on than all customers do, in the table's words."""

    value: str
    share: str
    overall: str
    buyers: str


@dataclass(frozen=True)
class ColumnMix:
    column: str
    favourites: dict[Key, list[Favourite]]
    """For the segments that have any."""
    revenue: Matrix
    buyers: Matrix


def mixes(stored: StoredRun) -> list[ColumnMix]:
    """One for each column, that of categories or products first."""
    by_column = groupby(stored.rows(MixRow), key=lambda row: row.column_name)
    found = [mix for name, rows in by_column if (mix := _column_mix(stored, name, list(rows)))]
    return sorted(found, key=lambda mix: (not is_of_goods(mix.column), -len(mix.favourites)))


def _column_mix(stored: StoredRun, name: str, rows: list[MixRow]) -> ColumnMix | None:
    segments = [row for row in stored.clusters if row.customers and (row.revenue or 0) > 0]
    total = math.fsum(row.revenue for row in rows)
    buyers, revenue = Counter[int](), dict.fromkeys((row.position for row in rows), 0.0)
    for row in rows:
        buyers[row.position] += row.buyers
        revenue[row.position] += row.revenue
    # A value that few customers have is never named: it may be free text about one of them.
    labels = {
        r.position: r.value
        for r in rows
        if buyers[r.position] >= FEWEST_BUYERS and r.value != OTHER
    }
    if len(labels) < 2 or total <= 0 or not segments:
        return None
    best = {own.segment_id: _favourites(rows, own.segment_id) for own in segments}
    shown = sorted({*list(labels)[:SHOWN], *(row.position for own in best.values() for row in own)})
    cells = {(row.segment_id, row.position): row for row in rows}

    typical = median(revenue[at] / total for at in shown)
    digits = 2 if typical < 0.01 else 1 if typical < 0.05 else 0
    overall = _with_rest([revenue[at] / total for at in shown], digits)
    revenue_columns, buyer_columns = [], []
    favourites: dict[Key, list[Favourite]] = {}
    for segment in segments:
        own = [cells.get((segment.segment_id, at)) for at in shown]
        shares = _with_rest([row.revenue_share or 0 if row else 0 for row in own], digits)
        leans = [math.log2(row.clear_lift) if row else 0 for row in own]
        revenue_columns.append([*map(Cell, shares, [*leans, 0])])
        buyer_columns.append([_bought(row.buyer_share if row else 0) for row in own])
        for row in best[segment.segment_id]:
            i = shown.index(row.position)
            said = Favourite(masked(row.value), shares[i], overall[i], percent(row.buyer_share))
            favourites.setdefault(segment.key, []).append(said)
    revenue_columns.append([*map(Cell, overall)])
    buyer_columns.append([_bought(buyers[at] / stored.run.customers) for at in shown])

    names = [masked(labels[at]) for at in shown] + ["Everything else"] * (len(shown) < len(revenue))
    keys = [*(segment.key for segment in segments), EVERYONE]

    def matrix(title: str, columns: list[list[Cell]]) -> Matrix:
        return Matrix(title, keys, list(zip(names, zip(*columns, strict=True), strict=False)))

    return ColumnMix(
        name,
        favourites,
        matrix(f"Share of spending, by {name}", revenue_columns),
        matrix(f"Share of customers who bought, by {name}", buyer_columns),
    )


def _favourites(rows: list[MixRow], segment_id: int) -> list[MixRow]:
    """The values on which a segment's share of spending most exceeds everyone's."""
    own = [row for row in rows if row.segment_id == segment_id and row.clear_lift > 1]
    return sorted(own, key=lambda row: -row.revenue * (1 - 1 / row.clear_lift))[:FINDINGS]


def _bought(share: float) -> Cell:
    return Cell(percent(share), 0.8 * share)


def _with_rest(shares: list[float], digits: int) -> list[str]:
    """Percentages, and then the rest of 100%."""
    return percents([*shares, round(1 - math.fsum(shares), 9)], digits)
