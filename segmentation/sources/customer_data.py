"""What reading a source gives: one row a customer, and an account of every other row."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import pyarrow as pa

from segmentry.errors import InputError
from segmentry.sources.orders.sales import Sales
from segmentry.sources.reconciliation import Reconciliation


@dataclass(frozen=True)
class Customers:
    """Every customer seen by the as-of date, in an order that the source's row order cannot change.

    The small tables have the columns of their namesakes in sql/tables, less `run_id`.
    """

    roster: pa.Table
    """`customer_id` (text), `market` (text, null without `per`), `spending` (float64, null if the
    source has none) and `reason` (why the customer cannot be clustered, or null). If it
    was asked for, the list column `orders` of `dated_amounts`."""
    values: pa.Table
    """Row for row with `roster`, under their own names: the features (float64, null where missing),
    any other measure of the orders, and the `keep` and `describe_by` columns."""
    features: tuple[str, ...]
    kept: tuple[str, ...]
    described_by: tuple[str, ...]
    meanings: dict[str, str]
    """Which column of `values` is `spending`, `frequency`, `recency`, `order_value` or `tenure`."""

    source: str
    """The source's name, safe to show: it holds no password."""
    rows: Literal["orders", "customers"]
    columns: dict[str, str]
    """The column used for each option, such as {"customer": "CustomerID"}."""
    first_date: date | None
    as_of: date | None
    totals: pa.Table
    excluded: pa.Table
    excluded_examples: pa.Table
    statuses: pa.Table
    notes: tuple[str, ...]
    """Sentences on how the source was read, such as the number of duplicate rows kept."""
    currencies: Mapping[str | None, str] = field(default_factory=dict)
    """Where the source names them: by market, or under None for all."""
    sales: Sales = field(default_factory=Sales, compare=False, repr=False)
    """For the mix and the checks of an export. Empty unless it was asked for."""
    reconciliation: Reconciliation | None = field(default=None, compare=False, repr=False)
    """In a share, its exact accounts, for `shares.combining` to add up."""


def refuse_if_empty(customers: Customers) -> Customers:
    """The customers, if there are any."""
    if customers.roster.num_rows:
        return customers
    reasons = ", ".join(
        f"{row['rows']:,} {row['reason']}" for row in customers.excluded.to_pylist()[:8]
    )
    raise InputError(
        f"{customers.source} has no customers, because every row was left out: {reasons}. "
        "Check --where, --as-of and --customer."
    )
