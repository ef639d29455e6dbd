"""Excel workbooks. Cells are read as text, since guessing types from the first rows loses ids."""

from pathlib import Path

import fastexcel
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.errors import InputError
from segmentry.sources import limits
from segmentry.sources.columns.ranks import rank
from segmentry.sources.engine import Engine, gist
from segmentry.sources.parsing import layout, numbers
from segmentry.sources.parsing.layout import TableLayout
from segmentry.sources.readers.part import Part
from segmentry.sources.readers.sparse_sheets import compact_workbook
from segmentry.sources.words import listed, match_name


def read_sheets(engine: Engine, path: Path, name: str, wanted: str | None) -> list[Part]:
    """The sheets named, separated by commas, or else the one with the data."""
    try:
        book = fastexcel.read_excel(compact_workbook(path, name))
        titles = book.sheet_names
        if wanted:
            names = [wanted] if wanted in titles else wanted.split(",")
            titles = [match_name(title, titles, "--sheet", name) for title in names]
        cells = {
            title: book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            for title in titles
        }
        tables = {title: sheet.to_arrow() for title, sheet in cells.items()}
        layouts = {title: _layout(name, table) for title, table in tables.items()}
        if not wanted:
            shown = [title for title in titles if cells[title].visible == "visible"]
            titles = [_with_the_data(name, {title: layouts[title] for title in shown}, tables)]
        return [_part(engine, book, name, title, tables[title], layouts[title]) for title in titles]
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in the Rust reader is not an Exception.
        raise InputError(
            f"{name} cannot be read as an Excel workbook ({gist(error)}). If it is a zip archive, "
            "unpack it; if it has a password, remove that."
        ) from None


def _layout(name: str, table: pa.RecordBatch) -> TableLayout:
    limits.check_columns(name, table.num_columns)
    columns = [column.to_pylist() for column in table.slice(0, layout.SAMPLE_ROWS).columns]
    rows = [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]
    return layout.find_layout(name, rows)


def _with_the_data(
    name: str, layouts: dict[str, TableLayout], tables: dict[str, pa.RecordBatch]
) -> str:
    def likeness(title: str) -> tuple[bool, bool, bool]:
        def has(*roles: str) -> bool:
            return any(rank(role, cell) for role in roles for cell in layouts[title].header)

        money = has("amount", "price")
        return (
            has("customer") and money and has("date", "order"),
            has("customer") and money,
            has("customer"),
        )

    rows = {title: tables[title].num_rows - found.start for title, found in layouts.items()}
    filled = sorted((title for title in rows if rows[title] > 0), key=lambda t: -rows[t])
    if not filled:
        raise InputError(f"{name} has no sheet with rows of data.")
    best = max(filled, key=likeness)
    rivals = [
        title
        for title in filled
        if likeness(title) == likeness(best)
        and (layouts[title].header == layouts[best].header or rows[title] * 5 > rows[best])
    ]
    if len(rivals) > 1:
        raise InputError(
            f"{name} has data on the sheets {listed(rivals)}. Pass --sheet with one of them, "
            "or with several separated by commas."
        )
    return best


def _part(
    engine: Engine,
    book: fastexcel.ExcelReader,
    name: str,
    title: str,
    cells: pa.RecordBatch,
    found: TableLayout,
) -> Part:
    if not found.header:
        raise InputError(f'{name}: the sheet "{title}" is empty.')
    body, table = cells.slice(found.start), engine.new_name()
    with_decimal_point: frozenset[int] = frozenset()
    if any(map(_is_ambiguous, body.columns)):  # Worth reading the sheet again, for its types.
        typed = book.load_sheet(
            title, header_row=None, skip_rows=found.start, schema_sample_rows=None
        )
        with_decimal_point = frozenset(
            c.index for c in typed.selected_columns if c.dtype == "float"
        )
    engine.db.register("incoming", body.rename_columns([f"f{i}" for i in range(body.num_columns)]))
    engine.rows("staging/stage", table=table, relation="incoming", fills_blanks=True)
    return Part(
        f"{name}, sheet {title}" if len(book.sheet_names) > 1 else name,
        table,
        found.header,
        "rowid",
        lambda row: found.start + row + 1,
        with_decimal_point,
        found.shape,
    )


def _is_ambiguous(column: pa.Array) -> bool:
    marked = column.filter(pc.match_substring(column, "."))
    return bool(pc.all(pc.match_substring_regex(marked, numbers.AMBIGUOUS)).as_py())
