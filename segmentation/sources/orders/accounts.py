"""The account of every row and cent, from the views that sql/staging/period.sql defines."""

from segmentry.sources.orders import checks, notes
from segmentry.sources.orders.line_table import LineTable
from segmentry.sources.orders.stages import SettledLines
from segmentry.sources.reasons import Reason
from segmentry.sources.reconciliation import EXAMPLES, Entry, Example, Reconciliation, StatusCount


def reconcile(settled: SettledLines) -> Reconciliation:
    """The account of every row and cent."""
    lines, treatments = settled.lines, settled.statuses.treatments
    shown = notes.shown_statuses(settled.statuses)
    entries, statuses = [], []
    for market, reason, status, rows, units, refunded in lines.rows("staging/accounts"):
        net = None if units is None and reason is None else (units or 0) - refunded
        entries.append(Entry(market, reason, rows, net))
        if refunded:
            entries.append(Entry(market, Reason.REFUNDED.value, 0, refunded))
        if name := shown.get(status):
            statuses.append(StatusCount(market, name, treatments[status].value, rows))
    examples = _examples(lines) if any(entry.reason for entry in entries) else ()
    return Reconciliation(tuple(entries), examples, tuple(statuses), lines.format.digits)


def _examples(lines: LineTable) -> tuple[Example, ...]:
    found = lines.rows("staging/examples", count=EXAMPLES)
    numbers = lines.numbers_of([position for position, *_ in found])
    faults = checks.details(lines, [(numbers[position], why) for position, _, why, _ in found])
    return tuple(
        Example(
            numbers[position],
            market,
            reason,
            *lines.table.place(numbers[position]),
            faults.get(numbers[position]) or notes.shown_status(detail),
        )
        for position, market, reason, detail in found
    )
