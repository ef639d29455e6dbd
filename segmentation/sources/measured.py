"""What orders and customer tables both give, for `Source` to make `Customers` of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

import pyarrow as pa

from segmentry.sources.orders.sales import Sales
from segmentry.sources.reconciliation import Reconciliation


@dataclass(frozen=True)
class Measured:
    """One row a customer, and the accounts."""

    table: pa.Table
    """The four columns of the roster, then the values."""
    names: list[str]
    """The names of the values."""
    meanings: dict[str, str]
    reconciliation: Reconciliation
    notes: list[str]
    first_date: date | None
    as_of: date | None
    currencies: Mapping[str | None, str] = field(default_factory=dict)
    """By market, where a column or the amounts' symbols name them."""
    orders: pa.Array | None = None
    """Row for row with `table`, as `dated_amounts` has them."""
    sales: Sales = field(default_factory=Sales)
