"""Sending rows where --to says."""

import glob
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from duckdb import DuckDBPyRelation as Relation

from segmentry.errors import InputError
from segmentry.sources.readers.postgres import is_url
from segmentry.store.file_export import export_file, write_csv
from segmentry.store.postgres_export import export_postgres


def deliver(rows: Relation, target: str | None, *, table: str) -> None:
    """To a file, to `table` at a Postgres URL, or with no target as CSV to standard output."""
    if target is None or target == "-":
        print_csv(rows)
    elif is_url(target):
        export_postgres(rows, target, table)
    else:
        export_file(rows, Path(target))


def protect_sources(target: str | None, sources: Iterable[object]) -> None:
    """Refuse a target that is one of the files which these paths or globs name."""
    if target is None or is_url(target) or not Path(target).exists():
        return
    names = [os.path.expanduser(s) for s in sources if isinstance(s, str | Path)]  # noqa: PTH111
    files = [found for name in names for found in (name, *glob.glob(name))]  # noqa: PTH207
    if Path(target).resolve() in {Path(name).resolve() for name in files}:
        raise InputError(f"--to {target} would overwrite the source. Name another file.")


def print_csv(rows: Relation) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        write_csv(rows, path)
        with path.open(encoding="utf-8", newline="") as text:
            shutil.copyfileobj(text, sys.stdout)
