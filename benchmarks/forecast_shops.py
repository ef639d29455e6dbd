"""Changes to a generated shop's orders that a forecast must not be misled by."""

import numpy as np
import pandas as pd


def with_yearly_plans(orders: pd.DataFrame) -> pd.DataFrame:
    """One in six monthly subscribers pays for ten months at a time, once a year."""
    is_yearly = orders.customer_id % 6 == 0
    is_due = orders.groupby("customer_id").cumcount() % 12 == 0
    priced = orders.assign(amount=orders.amount.mask(is_yearly, 10 * orders.amount))
    return priced[~is_yearly | is_due]


def with_campaign(orders: pd.DataFrame, month: str) -> pd.DataFrame:
    """A month, such as 2025-03, has twice its orders. The others repeat earlier ones at random."""
    period, rng = pd.Period(month), np.random.default_rng(0)
    count = (orders.order_date.dt.to_period("M") == period).sum()
    extra = orders[orders.order_date < period.start_time].sample(count, random_state=rng)
    days = pd.to_timedelta(rng.integers(period.days_in_month, size=count), "D")
    extra = extra.assign(order_id=-extra.order_id, order_date=period.start_time + days)
    return pd.concat([orders, extra], ignore_index=True)
