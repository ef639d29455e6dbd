"""Writing a table of customers to a file."""

import errno
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyRelation as Relation

from segmentry import sql
from segmentry.errors import InputError, SegmentryError

# As the system words it. DuckDB passes on Windows' own wording, which is the last.
_NO_ROOM = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "not enough space")

# A spreadsheet runs a CSV cell that starts like a formula, quoted or not. Plain numbers are safe.
_FORMULA, _NUMBER = r"^\s*[-=+@]|^[\t\r]", r"^[-+]?\d+(\.\d+)?$"


def export_file(rows: Relation, path: Path) -> None:
    writers = {".csv": write_csv, ".parquet": _write_parquet, ".xlsx": _write_excel}
    if path.suffix.lower() not in writers:
        raise InputError(f"{path}: a file for --to must end in .csv, .parquet or .xlsx.")
    with replacing(path) as draft:
        writers[path.suffix.lower()](rows, draft)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is complete."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".segmentry-") as folder:
            draft = Path(folder, "draft" + path.suffix)
            yield draft
            if path.exists():  # A list that its owner made private stays so.
                shutil.copymode(path, draft)
            draft.replace(path)
    except (OSError, duckdb.IOException) as error:
        if full := [why for why in _NO_ROOM if why in str(error)]:
            raise SegmentryError(
                f"Cannot write {path}: {full[0]}. Make room on the disk. Nothing was changed."
            ) from None
        why = error.strerror if isinstance(error, OSError) else str(error)
        if isinstance(error, PermissionError) and path.exists():
            why = f"{why}. If it is open in another program, close it there"
        raise InputError(f"Cannot write {path}: {why}.") from None


def write_csv(rows: Relation, path: Path) -> None:
    """CSV in which text that a spreadsheet would run has a leading apostrophe."""
    columns = []
    for position, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), start=1):
        value = f"#{position}"
        if kind.id in ("varchar", "enum"):
            is_formula = f"regexp_matches({value}, '{_FORMULA}') and {value} !~ '{_NUMBER}'"
            value = f"if({is_formula}, '''' || {value}, {value})"
        elif kind.id == "double":  # 13 orders, not 13.0.
            is_whole = f"{value} = trunc({value}) and abs({value}) < 1e15"
            value = f"if({is_whole}, {value}::bigint::varchar, {value}::varchar)"
        heading = f"'{name}" if re.search(_FORMULA, name) else name
        columns.append(f"{value} as {sql.ident(heading)}")
    rows.project(", ".join(columns)).write_csv(str(path), header=True)


def _write_parquet(rows: Relation, path: Path) -> None:
    rows.write_parquet(str(path))


def _write_excel(rows: Relation, path: Path) -> None:
    from segmentry.store.excel_export import write_excel  # xlsxwriter is slow to import.

    write_excel(rows, path)
