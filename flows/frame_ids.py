"""Customer ids as the caller's own table has them, so that a result merges onto it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


def has_numeric_ids(sources: Sequence[Any], column: str | None) -> bool:
    """Whether the source is a table in memory whose id column holds numbers."""
    table = sources[0]
    if column is None or isinstance(table, str | Path):
        return False
    if column in getattr(getattr(table, "index", None), "names", ()):
        return bool(table.index.get_level_values(column).dtype.kind in "iuf")
    if hasattr(table, "collect_schema"):
        kind = table.collect_schema().get(column)
        return kind is not None and bool(kind.is_numeric())
    with suppress(KeyError, TypeError):
        return np.asarray(table[column][:1]).dtype.kind in "iuf"
    return False


def with_integer_ids(frame: "pd.DataFrame") -> "pd.DataFrame":
    """The frame with integers in `customer_id`, if it has such a column and they all are."""
    if list(frame.columns).count("customer_id") == 1 and frame["customer_id"].dtype.kind == "O":
        ids = frame["customer_id"]
        with suppress(ValueError, TypeError, OverflowError):
            return frame.assign(customer_id=ids.astype("Int64" if ids.hasnans else "int64"))
    return frame
