"""Every cell of a plain list, which may have no header. Nothing is guessed, so no row is lost."""

import csv
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from segmentry.errors import InputError
from segmentry.sources.readers import text
from segmentry.sources.readers.sparse_sheets import compact_workbook


def columns_of(path: Path) -> list[list[str]]:
    """The filled cells of each column of a text file, workbook or Parquet file, headings first."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    read = {".parquet": _parquet, ".xlsx": _workbook, ".xls": _workbook}.get(path.suffix.lower())
    columns = (read or _text)(path)
    filled = ([cell for raw in column if (cell := (raw or "").strip())] for column in columns)
    return [column for column in filled if column]


def _text(path: Path) -> list[list[str | None]]:
    with TemporaryDirectory() as folder:
        content = text.recode(path, path.name, None, Path(folder, "list")).read_text("utf-8")
    lines = content.splitlines()
    try:
        rows = list(csv.reader(lines, delimiter=max(",;\t|", key=content.count), strict=True))
    except csv.Error as error:
        raise InputError(f"{path} cannot be read ({error}). Save it as CSV again.") from None
    return [list(column) for column in zip_longest(*rows)]


def _workbook(path: Path) -> list[list[str | None]]:
    import fastexcel

    try:
        book = fastexcel.read_excel(compact_workbook(path, path.name))
        sheets = [book.load_sheet(s, header_row=None, dtypes="string") for s in book.sheet_names]
    except fastexcel.FastExcelError:
        raise InputError(f"{path} cannot be read as an Excel workbook.") from None
    return [column.to_pylist() for sheet in sheets for column in sheet.to_arrow().columns]


def _parquet(path: Path) -> list[list[str | None]]:
    from pyarrow.parquet import ParquetFile

    try:
        table = ParquetFile(path).read()
    except pa.ArrowInvalid:
        raise InputError(f"{path} cannot be read as Parquet.") from None
    cells = table.to_pydict().items()
    return [[name, *(str(cell) for cell in column if cell is not None)] for name, column in cells]
