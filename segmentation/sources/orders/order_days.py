"""The table `order_days`: the lines grouped into orders, and sorted once for all later steps."""

from collections.abc import Sequence
from functools import partial

from segmentry.sources.engine import Engine
from segmentry.sources.grouping import Aggregate, Grouping, group_by_customer
from segmentry.sources.numbering import Numbers
from segmentry.sources.orders.line_format import LineFormat
from segmentry.sources.reasons import Reason

_CLOCK_BITS = 37
"""They hold the microseconds of a day. A time is kept as its day above them, and those."""
_WIDE_PARTS = 4
"""Money whose sums could overflow 64 bits is added up in this many parts of ten digits."""


def group_orders(
    engine: Engine,
    format: LineFormat,
    customers: Numbers,
    uncounted: Sequence[Reason],
    is_wide: bool,
) -> int:
    """Make the table, and give its rows. `uncounted` lines only show that a customer exists."""
    parts = _WIDE_PARTS if is_wide else 1
    has_sign = is_wide or bool(uncounted)
    aggregates: list[Aggregate] = [("time", "max")]
    aggregates += [("sign", "sum"), ("sign", "xor")] if has_sign else [("amount_0", "xor")]
    for part in range(parts):
        aggregates += [(f"amount_{part}", "sum"), (f"amount_{part}", "negative")]
        aggregates += [(f"refunded_{part}", "sum")] if format.has_refunds else []
    aggregates += [("counted_time", "min")] if uncounted else []
    aggregates += [("order_key", "min"), ("currency", "min")] if format.has_currency else []
    aggregates += [("market", "max")] if format.carried.market else []

    context = {"format": format, "uncounted": uncounted, "clock_bits": _CLOCK_BITS}
    context |= {"parts": parts, "has_sign": has_sign}
    engine.rows("staging/seen", **context)
    read = partial(engine.batches, "staging/lines_to_group", **context)
    grouping = Grouping(("time", "key"), aggregates, _CLOCK_BITS)
    rows = 0
    for piece, groups in enumerate(group_by_customer(read, customers, grouping)):
        rows += len(groups)
        with engine.showing("groups", groups):
            engine.rows("staging/order_days", is_first=not piece, **context)
    return rows
