"""The measures that order lines give. A new one takes a record here, and a test."""

from segmentry.measures.measure import Measure, NameWords, RangeWords, Unit


def _days_since(event: str) -> RangeWords:
    return RangeWords(
        up_to=event + " within {high} days",
        upwards=event + " over {below_low} days ago",
        between=event + " {low} to {high} days ago",
        exactly=event + " {low} days ago",
    )


SPENDING = Measure(
    name="spending",
    label="Spending",
    definition="The sum of the customer's lines, net of refunds.",
    unit=Unit.MONEY,
    sql="sum(spent)",
    more="more spending",
    less="less spending",
    is_default=True,
    must_be_positive=True,
    accumulates=True,
    range_words=RangeWords(
        "spent under {high}", "spent {low} or more", "spent from {low} to under {high}"
    ),
)
FREQUENCY = Measure(
    name="frequency",
    label="Orders",
    definition="The number of purchases.",
    unit=Unit.COUNT,
    sql="count(*) filter (is_counted)",
    more="more orders",
    less="fewer orders",
    is_default=True,
    must_be_positive=True,
    accumulates=True,
    range_words=RangeWords(
        "{high} or fewer orders", "{low} or more orders", "{low} to {high} orders", "{low} orders"
    ),
)
RECENCY = Measure(
    name="recency",
    label="Days since last order",
    definition="Days from the last purchase to the as-of date.",
    unit=Unit.DAYS,
    sql="min(days_ago)",
    more="more time since the last order",
    less="a more recent order",
    needs_dates=True,
    is_default=True,
    range_words=_days_since("last bought"),
)
TENURE = Measure(
    name="tenure",
    label="Days since first order",
    definition="Days from the first purchase to the as-of date.",
    unit=Unit.DAYS,
    sql="max(days_ago)",
    more="more time as a customer",
    less="",
    needs_dates=True,
    range_words=_days_since("first bought"),
)
ORDER_VALUE = Measure(
    name="order_value",
    label="Order value",
    definition="Spending divided by frequency.",
    unit=Unit.MONEY,
    sql="sum(spent)::double / nullif(count(*) filter (is_counted), 0)",
    more="larger orders",
    less="smaller orders",
    must_be_positive=True,
    name_words=NameWords("large orders", "small orders"),
)

BUILT_IN = {m.name: m for m in (SPENDING, FREQUENCY, RECENCY, TENURE, ORDER_VALUE)}
"""By name, in the order of their columns."""


def measure_of(meaning: str | None) -> Measure | None:
    """The record behind a stored `meaning`, or None for a column of unknown meaning."""
    return BUILT_IN.get(meaning or "")
