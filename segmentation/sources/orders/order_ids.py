"""Which lines are one order. An order id alone is not enough: it may be a placeholder or reused."""

from dataclasses import dataclass

from segmentry.sources.orders.line_table import LineTable

_SAMPLE_ROWS = 100_000
_THINNEST_SAMPLE = 32
_PLACEHOLDER_CUSTOMERS = 5
"""An id that this many customers share, where other ids have one, stands for no order."""
_RESTARTING_SHARE = 0.3
RESEND_SECONDS = 120


@dataclass(frozen=True)
class _OrderIds:
    ids: int
    reused: int
    """Ids that are on several days, under several customers."""
    unshared: int
    with_lines: int
    """Of the ids with one customer, those whose rows differ in amount."""
    placeholders: list[int] | None
    rows_without: int


def identify_orders(lines: LineTable) -> None:
    """Correct `order_key`, and leave the table `sample_lines` of some customers for later stages.

    An order never spans days, whatever its key: `order_days` sees to that.
    """
    every = min(lines.counts.rows[None] // _SAMPLE_ROWS + 1, _THINNEST_SAMPLE)
    lines.rows("staging/sample_lines", every=every)
    columns = lines.format.columns
    if columns.order is None:
        if columns.date and _has_resent_rows(lines):
            lines.change("staging/orders_without_id", placeholders=[], seconds=RESEND_SECONDS)
        return
    found = _OrderIds(*lines.row("probes/order_ids", customers=_PLACEHOLDER_CUSTOMERS))
    if found.ids >= 5 and found.reused > _RESTARTING_SHARE * found.ids:
        # A receipt number then says nothing of the same number on another day.
        lines.change("staging/orders_by_day")
        lines.rows("staging/sample_lines", every=every)
        return
    if found.placeholders or found.rows_without:
        is_row_an_order = found.unshared >= 10 and found.with_lines <= 0.02 * found.unshared
        lines.change(
            "staging/orders_without_id",
            placeholders=found.placeholders or [],
            seconds=RESEND_SECONDS if is_row_an_order else None,
        )
        lines.rows("staging/sample_lines", every=every)
        if found.placeholders:
            lines.notes.append(
                f'A value of "{columns.order.name}" that many customers share was taken for a '
                "placeholder, not for an order."
            )
    lines.change("staging/orders_at_midnight")


def _has_resent_rows(lines: LineTable) -> bool:
    """Whether rows that follow a customer's last within moments nearly always repeat its amount."""
    close, equal = lines.row("probes/close_rows", seconds=RESEND_SECONDS)
    return bool(equal >= 3 and equal >= 0.8 * close)
