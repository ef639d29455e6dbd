"""Ids that stand for anybody, such as 0, -1 and 99999. Judged on all rows."""

from dataclasses import replace

from segmentry.sources.columns.order_columns import email_columns
from segmentry.sources.orders.line_format import Lines
from segmentry.sources.parsing.ids import refuse_rounded
from segmentry.sources.parsing.table import Table

_SUSPECTS = ["-1", *("0" * n for n in range(1, 13)), *("9" * n for n in range(4, 13))]


def with_guests(table: Table, lines: Lines, source: str) -> Lines:
    """The reading in which no guest is a customer. `source` is `parcels` or `lines`."""
    columns = lines.columns
    is_integer = columns.customer.kind == "integer" and not columns.guest_email

    def rows_of(near: str | None) -> dict[str, int]:
        return dict(
            table.engine.rows("probes/id_rows", source=source, near=near, is_integer=is_integer)
        )

    def is_guest(suspect: str, rows: int) -> bool:
        if suspect == "-1" or rows < 3:
            return suspect == "-1"
        neighbours = [n for other, n in rows_of(suspect).items() if other not in _SUSPECTS]
        if not neighbours and not int(suspect):
            return True
        # Where ids run through this one, it takes far more rows than anyone else has.
        times = 3 if neighbours else 1
        if neighbours and (rows < 10 or rows <= times * max(neighbours)):
            return False
        return bool(
            rows > times * table.engine.row("probes/most_rows", source=source, ids=_SUSPECTS)[0]
        )

    found = rows_of(None)
    refuse_rounded(table, columns.customer, found)
    suspects = [suspect for suspect in _SUSPECTS if suspect in found]
    guests = {suspect for suspect in suspects if is_guest(suspect, found[suspect])}
    if suspects and (emails := email_columns(table, columns.customer)):
        shared = table.engine.rows("probes/shared_ids", lines=lines, email=emails[0], ids=suspects)
        if sure := {suspect for (suspect,) in shared if suspect in guests or not int(suspect)}:
            guests |= sure
            columns = replace(columns, guest_email=columns.guest_email or emails[0])
    form = replace(lines.customer_form, guests=(*lines.customer_form.guests, *sorted(guests)))
    return replace(lines, columns=columns, customer_form=form)
