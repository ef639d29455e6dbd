"""Who may be on a campaign's list, and the list's columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from segmentry.campaigns.contacts import Texts, contacts_of
from segmentry.campaigns.layouts import LAYOUTS
from segmentry.campaigns.opt_outs import opted_out
from segmentry.errors import InputError

Mask = NDArray[np.bool_]

_INTERNALS = ("distance", "confidence", "is_outlier", "reason")


@dataclass(frozen=True)
class Reach:
    """The chosen customers who may be contacted, and how many others were left out, by reason."""

    customers: pa.Table
    left_out: dict[str, int]


def within_reach(
    everyone: pa.Table, chosen: pa.ChunkedArray, layout: str | None, suppress: Sequence[Path]
) -> Reach:
    """Of the rows of current_customers whose ids are `chosen`, those that a list may hold."""
    is_in = np.array(pc.is_in(everyone["customer_id"], chosen.combine_chunks()))
    if not layout and not suppress:
        return Reach(everyone.filter(is_in), {})
    contacts, ids = contacts_of(everyone), everyone["customer_id"].to_pylist()
    left_out = {}

    def leave_out(reason: str, mask: Mask) -> None:
        left_out[reason] = int(np.count_nonzero(is_in & mask))
        is_in[mask] = False

    if suppress:
        leave_out("opted out", np.any([opted_out(p, ids, contacts) for p in suppress], axis=0))
    if layout:
        addresses = LAYOUTS[layout].addresses(contacts)
        if not any(addresses):
            raise InputError(
                f"--layout {layout} needs the customers' email addresses. Run again with --keep "
                "and the columns that hold them, such as --keep email,first_name,phone,country."
            )
        leave_out("no address", np.array([address is None for address in addresses]))
        # One person under two ids could otherwise be both held out and contacted.
        leave_out("the same address as another", _repeats(addresses, is_in))
    return Reach(everyone.filter(is_in), {why: count for why, count in left_out.items() if count})


def list_columns(customers: pa.Table, layout: str | None) -> pa.Table:
    """Rows of current_customers as a platform takes them, or else as a person would read them."""
    if layout:
        segments = customers["segment_name"].to_pylist()
        columns = LAYOUTS[layout].columns(contacts_of(customers), segments)
        filled = {name: values for name, values in columns.items() if any(values)} or columns
        return pa.table(filled, pa.schema(dict.fromkeys(filled, pa.string())))
    has_markets = customers["market"].null_count < len(customers)
    hidden = (*_INTERNALS, *(() if has_markets else ("market",)))
    shown = [name for name in customers.column_names if name not in hidden]
    return pa.table({name: _rounded(customers[name]) for name in shown})


def _repeats(addresses: Texts, is_in: Mask) -> Mask:
    first: dict[str | None, int] = {}
    rows = np.flatnonzero(is_in).tolist()
    is_repeat = np.zeros(len(is_in), dtype=np.bool_)
    is_repeat[rows] = [first.setdefault(addresses[row], row) != row for row in rows]
    return is_repeat


def _rounded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_floating(column.type):
        return column
    return pa.chunked_array([pa.array(column.to_numpy().astype(float).round(2), from_pandas=True)])
