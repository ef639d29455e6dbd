"""Writing a table of customers to a file."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from duckdb import DuckDBPyRelation as Relation

from segmentry import sql
from segmentry.errors import InputError

EXCEL_ROWS = 1_048_575
_BATCH = 100_000
_EXCEL_TYPES = re.compile(
    r"u?(tiny|small|big|huge)?int(eger)?|float|double|decimal|boolean|date|timestamp.*"
)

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
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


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
    from xlsxwriter import Workbook

    ((count,),) = rows.count("*").fetchall()
    if count > EXCEL_ROWS:
        raise InputError(f"A sheet holds {EXCEL_ROWS:,} rows, not {count:,}. Use .csv or .parquet.")
    names = rows.columns
    rows = rows.project(
        ", ".join(
            f"#{position}" if _EXCEL_TYPES.fullmatch(kind.id) else f"#{position}::varchar"
            for position, kind in enumerate(rows.types, start=1)
        )
    )
    options = {
        "constant_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "nan_inf_to_errors": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd",
    }
    with Workbook(path, options) as book:
        sheet = book.add_worksheet("customers")
        # Without this, write() takes {=...} for an array formula whatever the options say.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.set_column(0, len(names) - 1, 16)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, names, book.add_format({"bold": True}))
        batches = (
            [column.to_pylist() for column in batch.columns]
            for batch in rows.to_arrow_reader(_BATCH)
        )
        cells = (row for columns in batches for row in zip(*columns, strict=True))
        for number, row in enumerate(cells, start=1):
            sheet.write_row(number, 0, row)
