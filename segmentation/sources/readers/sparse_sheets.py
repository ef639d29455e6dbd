"""Moving a sheet's stray cells next to its table.

The Excel reader holds a sheet's whole rectangle in memory, however few of its cells are filled.
"""

import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from segmentry.errors import InputError
from segmentry.sources import limits

_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_CELL = re.compile(rb'(?<= r=")([A-Z]{0,3})(\d{1,9})(?=")')
"""The address of a cell, or with no letters of a row."""
_WIDEST_COLUMN_GAP = 3
_WIDEST_ROW_GAP = 100


def compact_workbook(path: Path, name: str) -> bytes:
    """The workbook, with the wide gaps closed in any sheet that is mostly gaps."""
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        limits.check_unpacked(name, path.stat().st_size, sum(item.file_size for item in members))
        sparse = [item for item in members if _may_be_sparse(archive, item)]
        if not sparse:
            return path.read_bytes()
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as out:
            for item in members:
                content = archive.read(item)
                out.writestr(item.filename, _compact(content, name) if item in sparse else content)
    return copy.getvalue()


def _may_be_sparse(archive: zipfile.ZipFile, item: zipfile.ZipInfo) -> bool:
    """A filled cell takes over ten bytes. A sheet need not state its size."""
    if not re.search(r"worksheets/[^/]+\.xml$", item.filename):
        return False
    with archive.open(item) as sheet:
        corner = _DIMENSION.search(sheet.read(4096))
    return not corner or _column_number(corner[1]) * int(corner[2]) > item.file_size / 10 + 10_000


def _compact(sheet: bytes, name: str) -> bytes:
    letters, digits = set(), set()
    for address in _CELL.finditer(sheet):
        letters.add(address[1])
        digits.add(address[2])
    columns = _closed_up(map(_column_number, letters), _WIDEST_COLUMN_GAP)
    rows = _closed_up(map(int, digits), _WIDEST_ROW_GAP)
    if max(columns.values(), default=0) * max(rows.values(), default=0) > limits.SHEET_CELLS:
        raise InputError(
            f"{name} has a sheet that spans over {limits.SHEET_CELLS:,} cells, which is the "
            "limit. Save it as CSV."
        )
    moved = {old: _column_letters(columns[_column_number(old)]) for old in letters}
    sheet = _CELL.sub(lambda old: b"%s%d" % (moved[old[1]], rows[int(old[2])]), sheet)
    return _DIMENSION.sub(b'dimension ref="A1"', sheet, count=1)


def _closed_up(positions: Iterable[int], widest_gap: int) -> dict[int, int]:
    """The new place of each row or column in use."""
    places, last = {0: 0}, 0
    for position in sorted(set(positions)):
        places[position] = places[last] + min(position - last, widest_gap)
        last = position
    return places


def _column_number(letters: bytes) -> int:
    return sum(26**power * (letter - 64) for power, letter in enumerate(letters[::-1]))


def _column_letters(number: int) -> bytes:
    ahead, last = divmod(number - 1, 26)
    return _column_letters(ahead) + bytes([65 + last]) if number else b""
