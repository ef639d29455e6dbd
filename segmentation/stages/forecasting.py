"""The step that forecasts a market's customers, once they have their segments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date

import numpy as np
import pyarrow as pa

from segmentry.cluster.arrays import Floats, Ints
from segmentry.forecast.backtest import Backtest, Trust, judge, range_factor
from segmentry.forecast.fitting import fit_forecast
from segmentry.forecast.forecaster import Forecast, Forecaster
from segmentry.forecast.past_segments import segments_at_cut
from segmentry.forecast.purchases import Purchases
from segmentry.model.markets import Market
from segmentry.model.model import Model
from segmentry.settings.run import Settings
from segmentry.sources.customer_data import Customers
from segmentry.sources.dated_amounts import ORDERS, flattened
from segmentry.sql import Row
from segmentry.stages.markets import CustomerColumn, DescribedMarket, FittedMarket, MarketStage

_VALUABLE_SHARE = 0.25
_FEWEST_ORDERS = 10  # In all checks together, for a range.

_EPOCH = date(1970, 1, 1).toordinal()
_ABOUT = {
    "buy_probability": "The chance of an order in the {days} days after the as-of date.",
    "expected_orders": "The orders expected in those {days} days.",
    "expected_spending": "The spending expected in those {days} days, net of refunds.",
    "revenue_at_risk": "What they would spend in those {days} days at their usual pace, less "
    "expected_spending. Rank customers by these four only if forecasts.trust is ranked.",
}


@dataclass(frozen=True)
class MarketWithOrders(MarketStage):
    """A described market, with what its forecast needs."""

    described: DescribedMarket
    model: Model | None
    """None if the market could not be segmented."""
    as_of: date


def with_orders(
    described: Sequence[DescribedMarket], fitted: Sequence[FittedMarket], customers: Customers
) -> list[MarketWithOrders]:
    """Empty if there is nothing to forecast from."""
    if ORDERS not in customers.roster.column_names or customers.as_of is None:
        return []
    models = {own.market.name: own.model for own in fitted}
    return [
        MarketWithOrders(own.market, own, models.get(own.market.name), customers.as_of)
        for own in described
    ]


def forecast_customers(stage: MarketWithOrders, settings: Settings) -> DescribedMarket:
    """Adds the forecast's columns and tables."""
    described, horizon = stage.described, settings.horizon
    purchases, cut = _purchases(stage.market), stage.as_of.toordinal() - _EPOCH
    fitted = fit_forecast(purchases, cut, horizon)
    forecast = fitted.forecaster.predict(purchases, cut)

    tenths, segments = [], []
    for backtest in fitted.backtests:
        tenths += _backtest_rows(backtest, "tenth", backtest.tenths())
        if stage.model:
            ids = segments_at_cut(stage.model, fitted.sample, backtest, settings.window_days)
            segments += _backtest_rows(backtest, "segment_id", ids) if ids is not None else []

    judgement = judge(fitted.backtests)
    usual = forecast.expected_spending + forecast.revenue_at_risk
    valuable_from = float(np.quantile(usual, 1 - _VALUABLE_SHARE))
    # As in sql/store/slipping.sql: over a third of the usual spending is at risk.
    is_slipping = forecast.revenue_at_risk > forecast.expected_spending / 2
    is_slipping &= usual >= valuable_from
    slipping = is_slipping.astype(float) if judgement.trust is Trust.RANKED else None
    by_segment = _sums(forecast, slipping, described.members["segment_id"].to_numpy())
    overall: Row = {name: _total([row[name] for row in by_segment]) for name in by_segment[0]}
    del overall["segment_id"]
    overall |= _range(overall, tenths) | {
        "horizon": horizon,
        "trust": judgement.trust.value,
        "auc": judgement.auc,
        "valuable_from": valuable_from,
        "is_seasonal": fitted.forecaster.model.season.is_known,
        "is_sampled": len(fitted.sample) < len(purchases),
    }
    for row in by_segment:
        own = [check for check in segments if check["segment_id"] == row["segment_id"]]
        row |= _range(row, own or tenths)
    return described.adding(
        {
            "forecasts": [overall],
            "segment_forecasts": by_segment,
            "backtests": [{"tenth": None, "segment_id": None} | row for row in tenths + segments],
            "forecast_models": [{"parameters": fitted.forecaster.to_json()}],
        },
        _columns(forecast, horizon),
    )


def forecast_with(
    forecasters: Mapping[str | None, Forecaster], market: Market, as_of: date | None
) -> list[CustomerColumn]:
    """The columns that a stored run's forecasters give. Null for a market that it did not have."""
    if not forecasters or ORDERS not in market.roster.column_names or as_of is None:
        return []
    if not (forecaster := forecasters.get(market.name)):
        nulls = pa.nulls(len(market.roster), pa.float64())
        return [CustomerColumn(name, "", nulls) for name in _ABOUT]
    forecast = forecaster.predict(_purchases(market), as_of.toordinal() - _EPOCH)
    return _columns(forecast, forecaster.horizon)


def _purchases(market: Market) -> Purchases:
    starts, orders = flattened(market.roster)
    return Purchases.from_sorted(starts, orders.field("day"), orders.field("amount"))


def _columns(forecast: Forecast, horizon: int) -> list[CustomerColumn]:
    return [
        CustomerColumn(
            own.name, _ABOUT[own.name].format(days=horizon), pa.array(getattr(forecast, own.name))
        )
        for own in fields(forecast)
    ]


def _grouped(key: str, groups: Ints, columns: dict[str, Floats | None]) -> list[Row]:
    """One row a group, with each column's sum."""
    present = np.flatnonzero(np.bincount(groups))
    sums = {
        name: [None] * len(present) if own is None else np.bincount(groups, own)[present].tolist()
        for name, own in columns.items()
    }
    return [
        {key: int(group)} | {name: own[i] for name, own in sums.items()}
        for i, group in enumerate(present)
    ]


def _sums(forecast: Forecast, slipping: Floats | None, segment_ids: Ints) -> list[Row]:
    columns = {
        "expected_buyers": forecast.buy_probability,
        "expected_orders": forecast.expected_orders,
        "expected_spending": forecast.expected_spending,
        "revenue_at_risk": forecast.revenue_at_risk,
        "slipping_customers": slipping,
        "slipping_revenue": None if slipping is None else forecast.revenue_at_risk * slipping,
    }
    return _grouped("segment_id", segment_ids.astype(np.intp), columns)


def _total(parts: list[float | None]) -> float | None:
    return None if None in parts else sum(part or 0 for part in parts)


def _backtest_rows(backtest: Backtest, key: str, groups: Ints) -> list[Row]:
    columns: dict[str, Floats | None] = {
        "customers": np.ones(len(groups)),
        "expected_buyers": backtest.forecast.buy_probability,
        "expected_orders": backtest.forecast.expected_orders,
        "expected_spending": backtest.forecast.expected_spending,
    }
    for name, period in {"actual": backtest.outcome, "last_period": backtest.last_period}.items():
        columns[f"{name}_buyers"] = np.minimum(period.days, 1)
        columns[f"{name}_orders"] = period.orders
        columns[f"{name}_spending"] = period.spending
    cut = date.fromordinal(_EPOCH + backtest.histories.cut)
    return [{"cut": cut} | row for row in _grouped(key, groups, columns)]


def _range(row: Row, checks: list[Row]) -> Row:
    """The range of a row's expected spending, from these rows of `backtests`."""
    if sum(check["actual_orders"] for check in checks) < _FEWEST_ORDERS:
        return {"spending_low": None, "spending_high": None}
    _, cut = np.unique([check["cut"] for check in checks], return_inverse=True)
    expected, actual, orders = (
        np.bincount(cut, [check[name] for check in checks]).astype(float)
        for name in ("expected_spending", "actual_spending", "expected_orders")
    )
    factor = range_factor(expected, actual, (expected.sum() + 1e-6) / (orders.sum() + 1e-6))
    spending = row["expected_spending"]
    return {"spending_low": spending / factor, "spending_high": spending * factor}
