"""The ledger of a source of orders, from the views that sql/staging/period.sql defines."""

from collections import Counter
from typing import Any

from segmentry.sources.ledger import EXAMPLES, Entry, Example, Ledger, StatusCount
from segmentry.sources.orders import order_checks, order_notes
from segmentry.sources.orders.parcels import Parcels
from segmentry.sources.reasons import Reason

_EXAMPLE_LINES = 60


def ledger_of(parcels: Parcels) -> Ledger:
    """The account of every row and cent."""
    engine, shown = parcels.table.engine, order_notes.shown_statuses(parcels)
    entries, statuses = [], []
    left_out: Counter[str] = Counter()
    for market, reason, status, rows, units, refunded, refunds in engine.rows(
        "staging/accounts", lines=parcels.lines
    ):
        net = None if units is None and reason is None else (units or 0) - refunded
        entries.append(Entry(market, reason, rows, net))
        if refunded:
            entries.append(Entry(market, Reason.REFUNDED.value, 0, refunded))
        if reason or refunds:
            left_out[reason or Reason.REFUNDED.value] += rows if reason else refunds
        if name := shown.get(status):
            statuses.append(StatusCount(market, name, parcels.treatments[status].value, rows))
    examples = _examples(parcels, left_out) if left_out else ()
    return Ledger(tuple(entries), examples, tuple(statuses), parcels.lines.digits)


def _examples(parcels: Parcels, left_out: Counter[str]) -> tuple[Example, ...]:
    table, lines = parcels.table, parcels.lines
    context: dict[str, Any] = {"lines": lines, "is_streamed": table.is_streamed}
    if table.is_streamed:
        lines.create(table, "numbered_lines", "numbered_raw")
        wanted = {reason: min(rows, _EXAMPLE_LINES) for reason, rows in left_out.items()}
        table.engine.rows("staging/first_left_out", lines=lines, wanted=wanted)
    found = table.engine.rows("staging/examples", **context, count=EXAMPLES)
    faults = order_checks.details(parcels, [(line, reason) for line, _, reason, _ in found])
    return tuple(
        Example(
            line,
            market,
            reason,
            *table.place(line),
            faults.get(line) or order_notes.shown_status(detail),
        )
        for line, market, reason, detail in found
    )
