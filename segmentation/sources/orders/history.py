"""Where the reader ends: the relations `orders` and `order_lines`, and queries over them.

Both hold all history up to the as-of date, whatever --window-days says. Their amounts add up to
the same sum for each customer.

`orders` has one row an order on one day:

    customer_number  INTEGER    the table `customer_ids` has the id, and they rise together
    order_number     BIGINT     rises with the customer's number, and then with the day
    date             TIMESTAMP  2000-01-01 throughout, if the source has no dates
    amount           DECIMAL    net of refunds: below zero for a refund, zero if it was cancelled
    is_purchase      BOOLEAN    whether it is above zero, and no refund reverses it
    market           VARCHAR    the customer's value of --per, or null
    returned         DECIMAL    the refunds that `amount` is net of, as a sum above zero

`order_lines` has one row a line that counts: `customer_id`, `order_id` (VARCHAR, null if the
source has none), `date` and `amount`, then those of the source's own columns that the query
names. A total that stands once for an order is spread over its lines. The first query to name a
column reads the source again, unless it is the category or one of --describe-by.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import pyarrow as pa

from segmentry import sql
from segmentry.sources.orders.line_columns import LineColumns
from segmentry.sources.orders.line_table import LineTable


@dataclass(frozen=True)
class OrderHistory:
    """A source's orders as of one day."""

    lines: LineTable
    is_dated: bool
    first_date: date | None
    """The first day of the whole source. None if it has no dates."""
    as_of: date | None
    window_start: date | None
    """The first day of --window-days."""
    line_columns: LineColumns
    define_lines: Callable[[str], None]
    """Defines `order_lines`, with types for the columns that a query's text names."""

    def query(
        self, name: str, values: dict[str, object] | None = None, /, **context: object
    ) -> pa.Table:
        """Run a file of sql/, such as "marts/customers", with its `$values` and Jinja context."""
        return self.lines.table.engine.arrow_of(self.prepared(name, **context), values)

    def prepared(self, name: str, /, **context: object) -> str:
        """Its text, once the views that it reads are defined."""
        text = sql.render(name, **context)
        statement = re.sub(r"(?m)^\s*--.*", "", text)
        if re.search(r"\b(order|placed)_lines\b", statement):
            self.define_lines(statement)
        return text
