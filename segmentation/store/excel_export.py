"""Writing rows to an Excel workbook.

xlsxwriter makes the workbook, its styles and its header. The cells below are most of the work, so
DuckDB writes their XML, a column at a time, and that is spliced into the sheet.
"""

import io
import logging
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow.compute as pc
from duckdb import DuckDBPyRelation as Relation
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from segmentry import sql
from segmentry.errors import InputError

MOST_ROWS = 1_048_575
LONGEST_TEXT = 32_767

_SHEET = "xl/worksheets/sheet1.xml"
_KINDS = {
    "whole": r"u?(tiny|small|big|huge)?int(eger)?|decimal",
    "real": "float|double",
    "boolean": "boolean",
    "date": "date",
    "timestamp": "timestamp.*",
    "text": ".*",
}
_DATE_FORMATS = {"date": "yyyy-mm-dd", "timestamp": "yyyy-mm-dd hh:mm:ss"}
_BATCH = 20_000
_log = logging.getLogger(__name__)


def write_excel(rows: Relation, path: Path) -> None:
    """One sheet, in which text stays text, and so does a number that Excel would round."""
    kinds = [
        next(kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, column.id))
        for column in rows.types
    ]
    frame, styles = _workbook_with_header(rows.columns, kinds)
    cells = sql.render(
        "store/excel_row",
        kinds=kinds,
        letters=[xl_col_to_name(i) for i in range(len(kinds))],
        styles=styles,
        longest=LONGEST_TEXT,
    )
    xml_rows = rows.project("*, row_number() over () + 1").project(cells)
    with frame, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in frame.namelist():
            if name != _SHEET:
                book.writestr(name, frame.read(name))
        # The dimension is optional, and would cover the header alone.
        sheet = re.sub(b"<dimension [^>]*>", b"", frame.read(_SHEET))
        # Through a file, so that the zip's 64-bit form is used only if the size needs it.
        _write_sheet(path.with_suffix(".xml"), sheet, xml_rows)
        book.write(path.with_suffix(".xml"), _SHEET)
    path.with_suffix(".xml").unlink()


def _workbook_with_header(names: list[str], kinds: list[str]) -> tuple[ZipFile, dict[str, int]]:
    """The workbook, and the number of its style for each kind of date."""
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("customers"), book.add_format({"bold": True})
        formats = {
            kind: book.add_format({"num_format": _DATE_FORMATS[kind]})
            for kind in _DATE_FORMATS
            if kind in kinds
        }
        sheet.freeze_panes(1, 0)
        for i, (name, kind) in enumerate(zip(names, kinds, strict=True)):
            sheet.set_column(i, i, 20 if kind == "timestamp" else 16, formats.get(kind))
            sheet.write_string(0, i, name[:LONGEST_TEXT], bold)
    return ZipFile(content), {kind: form.xf_index for kind, form in formats.items()}


def _write_sheet(path: Path, sheet: bytes, xml_rows: Relation) -> None:
    start, end_tag, end = sheet.partition(b"</sheetData>")
    count = cut = 0
    with path.open("wb") as file:
        file.write(start)
        for batch in xml_rows.to_arrow_reader(_BATCH):
            count += len(batch)
            if count > MOST_ROWS:
                raise InputError(f"A sheet holds {MOST_ROWS:,} rows at most. Use .csv or .parquet.")
            file.write(b"".join(batch["xml"].to_pylist()))
            cut += pc.sum(batch["is_cut"]).as_py() or 0
        file.write(end_tag + end)
    if cut:
        _log.warning(
            "A cell holds %s characters, so text is cut short in %s of the rows. "
            ".csv and .parquet keep it whole.",
            f"{LONGEST_TEXT:,}",
            f"{cut:,}",
        )
