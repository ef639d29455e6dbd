"""Handing large tables to DuckDB."""

import pyarrow as pa

_ROW_GROUP = 122_880


def in_row_groups(table: pa.Table) -> pa.Table:
    """In batches of a DuckDB row group each, which all threads can write as they are."""
    return pa.Table.from_batches(table.to_batches(_ROW_GROUP), table.schema)
