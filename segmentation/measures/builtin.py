"""The measures that order lines give. A new one takes a record here, and a test."""

from segmentry.measures.declared import SHARE, own_measure, value_share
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
DAYS_BETWEEN_ORDERS = Measure(
    name="days_between_orders",
    label="Days between orders",
    definition="The mean days from one purchase to the next. NULL with fewer than two.",
    unit=Unit.DAYS,
    sql="(max(days_ago) filter (is_counted) - min(days_ago))"
    " / nullif(count(*) filter (is_counted) - 1, 0)",
    more="longer between orders",
    less="less time between orders",
    needs_dates=True,
    name_words=NameWords("long gaps", "short gaps"),
)
RETURN_RATE = Measure(
    name="return_rate",
    label="Return rate",
    definition="The money given back, as a share of what was bought.",
    unit=Unit.SHARE,
    sql="sum(given_back)::double / nullif(sum(spent) + sum(given_back), 0)::double",
    more="more returns",
    less="fewer returns",
    name_words=NameWords("with returns", "few returns", "no returns"),
)
DISCOUNT_SHARE = Measure(
    name="discount_share",
    label="Spent on discount",
    definition="The share of the money of purchased lines that was on lines with a discount.",
    unit=Unit.SHARE,
    sql="sum(if(_is_discounted and amount > 0, amount, 0))::double"
    " / sum(greatest(amount, 0))::double",
    more="more on discount",
    less="less on discount",
    over="order_lines",
    needs="_is_discounted",
    name_words=NameWords("on discount", "less on discount", "at full price"),
)
MARGIN = Measure(
    name="margin",
    label="Margin",
    definition="Profit as a share of spending, over the lines whose profit or cost is known.",
    unit=Unit.SHARE,
    sql="sum(_profit)::double / sum(if(_profit is null, 0, amount))::double",
    more="a higher margin",
    less="a lower margin",
    over="order_lines",
    needs="_profit",
)
DISTINCT_PRODUCTS = Measure(
    name="distinct_products",
    label="Distinct products",
    definition="The number of different products bought.",
    unit=Unit.COUNT,
    # Hashes are quicker to tell apart than names.
    sql="count(distinct if(amount > 0 and _product is not null, key_of(_product), null))",
    more="more products",
    less="fewer products",
    over="order_lines",
    needs="_product",
    is_costly=True,
    accumulates=True,
    name_words=NameWords("many products", "few products"),
)

LINE_FACTS = {
    "_is_discounted": "a discount column",
    "_profit": "a profit or cost column",
    "_product": "a product column",
}
"""What sources.orders.line_facts.py can tell of a line, and from what."""
CORE = {m.name: m for m in (SPENDING, FREQUENCY, RECENCY, TENURE, ORDER_VALUE)}
"""Nothing else may take these names. The other measures yield to the user's own."""
_FURTHER = (DAYS_BETWEEN_ORDERS, RETURN_RATE, DISCOUNT_SHARE, MARGIN, DISTINCT_PRODUCTS)
BUILT_IN = CORE | {measure.name: measure for measure in _FURTHER}
"""By name, in the order of their columns."""


def measure_of(meaning: str | None) -> Measure | None:
    """The record behind a stored `meaning`, or None for a column of unknown meaning."""
    name, _, aggregate = (meaning or "").partition("=")
    if aggregate:
        return own_measure(name, aggregate)
    column, _, value = name.partition(SHARE)
    return value_share(column, value) if value else BUILT_IN.get(name)


def is_costly(meaning: str) -> bool:
    return meaning in BUILT_IN and BUILT_IN[meaning].is_costly
