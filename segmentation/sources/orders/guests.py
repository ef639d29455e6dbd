"""Ids that stand for anybody, such as 0, -1 and 99999. Judged on all rows."""

from dataclasses import replace

from segmentry.sources.columns.order_columns import email_columns
from segmentry.sources.orders.line_format import LineFormat
from segmentry.sources.orders.line_table import LineTable
from segmentry.sources.parsing.ids import refuse_rounded

_SUSPECTS = ["-1", *("0" * n for n in range(1, 13)), *("9" * n for n in range(4, 13))]
_FEWEST_ROWS = 3
_FEWEST_ROWS_AMONG_IDS = 10
_TIMES_THE_BUSIEST = 3


def with_guests(lines: LineTable, format: LineFormat) -> LineFormat:
    """The format in which no guest is a customer. Guests who left an email are told apart by it."""
    table, columns = lines.table, format.columns
    found = _rows_by_id(lines, near=None)
    refuse_rounded(table, columns.customer, found)
    suspects = [suspect for suspect in _SUSPECTS if suspect in found]
    guests = {suspect for suspect in suspects if _is_guest(lines, suspect, found[suspect])}
    if suspects and (emails := email_columns(table, columns.customer)):
        shared = lines.rows("probes/shared_ids", email=emails[0], ids=suspects)
        if sure := {suspect for (suspect,) in shared if suspect in guests or not int(suspect)}:
            guests |= sure
            columns = replace(columns, guest_email=columns.guest_email or emails[0])
    form = replace(format.customer_form, guests=(*format.customer_form.guests, *sorted(guests)))
    return replace(format, columns=columns, customer_form=form)


def _is_guest(lines: LineTable, suspect: str, rows: int) -> bool:
    """A suspect is a guest if it lies outside the range of real ids, or dwarfs them all."""
    if suspect == "-1" or rows < _FEWEST_ROWS:
        return suspect == "-1"
    near = [n for other, n in _rows_by_id(lines, suspect).items() if other not in _SUSPECTS]
    if not near and not int(suspect):
        return True
    times = _TIMES_THE_BUSIEST if near else 1
    if near and (rows < _FEWEST_ROWS_AMONG_IDS or rows <= times * max(near)):
        return False
    return bool(rows > times * lines.row("probes/most_rows", ids=_SUSPECTS)[0])


def _rows_by_id(lines: LineTable, near: str | None) -> dict[str, int]:
    columns = lines.format.columns
    is_integer = columns.customer.kind == "integer" and not columns.guest_email
    return dict(lines.rows("probes/id_rows", near=near, is_integer=is_integer))
