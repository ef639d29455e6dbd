"""The sizes past which a source is refused. docs/sources.md states them."""

from segmentry.errors import InputError

AMOUNT = 1e24
COLUMNS = 2_000
FILES = 5_000
LINE_BYTES = 2**20
SHEET_CELLS = 100_000_000
UNPACKED_BYTES = 2**29
UNPACKED_RATIO = 100
UNREADABLE_SHARE = 0.01


def check_columns(name: str, count: int) -> None:
    """Refuse a table that is too wide."""
    if count > COLUMNS:
        raise InputError(
            f"{name} has {count:,} columns, and the limit is {COLUMNS:,}. Export fewer."
        )


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    """Refuse a file that swells far more than tables do."""
    if unpacked > max(UNPACKED_BYTES, UNPACKED_RATIO * packed):
        raise InputError(
            f"{name} unpacks to over {UNPACKED_BYTES >> 20} MB and over {UNPACKED_RATIO} times "
            "its size, which is the limit. If it is sound, pass it as a plain CSV file."
        )


def check_line(name: str, length: int) -> None:
    """Refuse a line that is too long to be a row."""
    if length > LINE_BYTES:
        raise InputError(
            f"{name} has a line of over {LINE_BYTES >> 20} MB, which is the limit. "
            "Check that it is a table with one row a line."
        )
