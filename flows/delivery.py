"""Sending rows where --to says."""

import shutil
import sys
import tempfile
from pathlib import Path

from duckdb import DuckDBPyRelation as Relation

from segmentry.sources.readers.postgres import is_url, refuse_keywords
from segmentry.store.file_export import export_file
from segmentry.store.postgres_export import export_postgres


def deliver(rows: Relation, target: str | None, *, table: str) -> None:
    """To a file, to `table` at a Postgres URL, or with no target as CSV to standard output."""
    refuse_keywords(target)
    if target is None or target == "-":
        print_csv(rows)
    elif is_url(target):
        export_postgres(rows, target, table)
    else:
        export_file(rows, Path(target))


def print_csv(rows: Relation) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        export_file(rows, path)
        with path.open(encoding="utf-8", newline="") as text:
            shutil.copyfileobj(text, sys.stdout)
