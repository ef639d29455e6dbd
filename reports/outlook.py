"""What the customers are expected to spend, and how such forecasts fared on the shop's past."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from statistics import fmean

from segmentry.profiles.axes import Axis
from segmentry.reports.charts import Chart
from segmentry.reports.palette import GREY, HUES, INK, Key
from segmentry.reports.scales import Scale
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import TableRow

FORECAST = Key("", "Forecast", HUES[0])
HAPPENED = Key("", "What happened", INK)
LAST_PERIOD = Key("", "The same as last period", GREY)


@dataclass(frozen=True)
class ForecastSums(TableRow):
    expected_buyers: float
    expected_spending: float
    spending_low: float | None
    spending_high: float | None
    revenue_at_risk: float
    slipping_customers: int | None
    slipping_revenue: float | None


@dataclass(frozen=True)
class ForecastRow(ForecastSums):
    TABLE = "forecasts"
    horizon: int
    trust: str
    auc: float | None
    is_seasonal: bool
    is_sampled: bool


@dataclass(frozen=True)
class SegmentForecastRow(ForecastSums):
    TABLE = "segment_forecasts"
    segment_id: int


@dataclass(frozen=True)
class BacktestRow(TableRow):
    TABLE = "backtests"
    cut: date
    tenth: int | None
    segment_id: int | None
    customers: int
    expected_buyers: float
    actual_buyers: int
    expected_spending: float
    actual_spending: float
    last_period_spending: float


@dataclass(frozen=True)
class Comparison:
    """Some customers' forecast at a cut, beside what they went on to do."""

    customers: int
    expected_buyers: float
    actual_buyers: int
    expected: float
    actual: float
    last_period: float

    @classmethod
    def of(cls, rows: Iterable[BacktestRow]) -> "Comparison":
        listed = list(rows)
        return cls(
            sum(row.customers for row in listed),
            sum(row.expected_buyers for row in listed),
            sum(row.actual_buyers for row in listed),
            sum(row.expected_spending for row in listed),
            sum(row.actual_spending for row in listed),
            sum(row.last_period_spending for row in listed),
        )

    def miss(self, guess: float) -> float | None:
        """How far a guess was above what was spent, as a share of that."""
        return guess / self.actual - 1 if self.actual > 0 else None


@dataclass(frozen=True)
class ForecastCheck:
    totals: dict[date, Comparison]
    """By cut, the oldest first."""
    cut: date
    """The latest, which the next three are of."""
    segments: list[tuple[Key, Comparison]]
    tenths: dict[int, Comparison]
    chart: Chart
    error: float | None
    """The mean size of the misses in the total."""
    last_period_error: float | None


@dataclass(frozen=True)
class Outlook:
    total: ForecastRow
    last_day: date
    segments: dict[int, SegmentForecastRow]
    """By id. Empty unless the check found that customers can be ranked."""
    check: ForecastCheck | None

    @property
    def is_ranked(self) -> bool:
        return self.total.trust == "ranked"


def outlook(stored: StoredRun) -> Outlook | None:
    """None for a run without a forecast."""
    totals = stored.rows(ForecastRow)
    if not totals or not stored.run.as_of:
        return None
    (total,) = totals
    segments = stored.rows(SegmentForecastRow) if total.trust == "ranked" else []
    return Outlook(
        total,
        stored.run.as_of + timedelta(total.horizon),
        {row.segment_id: row for row in segments},
        _check(stored, total.horizon),
    )


def _check(stored: StoredRun, horizon: int) -> ForecastCheck | None:
    rows = stored.rows(BacktestRow)
    if not rows:
        return None
    by_cut = groupby((row for row in rows if row.tenth), key=lambda row: row.cut)
    totals = {cut: Comparison.of(own) for cut, own in by_cut}
    latest = [row for row in rows if row.cut == max(totals)]
    tenths = {row.tenth: Comparison.of([row]) for row in latest if row.tenth}
    by_segment = {row.segment_id: Comparison.of([row]) for row in latest if not row.tenth}
    return ForecastCheck(
        totals,
        max(totals),
        [(key, by_segment[id_]) for id_, key in stored.keys.items() if id_ in by_segment],
        tenths,
        _chart(tenths, horizon),
        _mean_size(own.miss(own.expected) for own in totals.values()),
        _mean_size(own.miss(own.last_period) for own in totals.values()),
    )


def _mean_size(misses: Iterable[float | None]) -> float | None:
    sizes = [abs(miss) for miss in misses if miss is not None]
    return fmean(sizes) if sizes else None


def _chart(tenths: dict[int, Comparison], horizon: int) -> Chart:
    """Three bars for each tenth, of the spending of one of its customers."""
    bars = {
        FORECAST: [own.expected / own.customers for own in tenths.values()],
        HAPPENED: [max(own.actual, 0) / own.customers for own in tenths.values()],
        LAST_PERIOD: [max(own.last_period, 0) / own.customers for own in tenths.values()],
    }
    highest = max(map(max, bars.values()))
    chart = Chart(
        "Forecast against what happened",
        Scale.counting(1, 10, "Tenth of customers, from the highest forecast"),
        Scale.on(Axis(0, 1.05 * highest or 1), f"Spending a customer in {horizon} days"),
        "Bars of the forecast, the outcome and the period before, for each tenth of customers.",
        legend=list(bars),
    )
    for place, (key, heights) in enumerate(bars.items()):
        lefts = [tenth - 0.39 + 0.26 * place for tenth in tenths]
        chart.boxes((lefts, [left + 0.25 for left in lefts]), (0, heights), key.colour)
    return chart
