"""Bytes to UTF-8 text, which is all that DuckDB reads without an extension."""

import gzip
import shutil
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from segmentry.errors import InputError
from segmentry.sources import limits

_BLOCK = 2**18
_JUDGED_BYTES = 2**27


def unpack(path: Path, name: str, target: Path) -> Path:
    """Write out a gzipped file."""
    packed = path.stat().st_size
    try:
        with gzip.open(path) as source, target.open("wb") as out:
            while block := source.read(limits.LINE_BYTES + 1):
                if not out.tell() and b"\n" not in block and b"\r" not in block:
                    limits.check_line(name, len(block))
                limits.check_unpacked(name, packed, out.tell() + len(block))
                out.write(block)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Download it again.") from None
    return target


def encoding_of(path: Path, name: str, size: int) -> str:
    """The encoding of a file, as charset-normalizer judges its first bytes."""
    with path.open("rb") as source:
        start = source.read(size) + source.readline(limits.LINE_BYTES)
    fitting = from_bytes(
        start + b"\n" * (len(start) % 2),  # UTF-16 cut after a line feed lacks a byte.
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=100,  # Rows of codes and prices look chaotic in any encoding.
        preemptive_behaviour=False,
    )
    if not fitting:
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. If it is text, pass --encoding."
        )
    # Its own ranking can put Windows-1252 above valid UTF-8.
    return max(fitting, key=lambda match: match.encoding == "utf_8").encoding


def recode(
    path: Path, name: str, encoding: str | None, target: Path, size: int = -1, masked_lines: int = 0
) -> Path:
    """Copy a file, or its first `size` characters, as UTF-8 with Unix line ends and no BOM.

    Each of the first `masked_lines` lines is replaced by a dash.
    """
    encoding = encoding or encoding_of(path, name, _JUDGED_BYTES)
    try:
        with (
            path.open(encoding=encoding) as source,
            target.open("w", encoding="utf-8", newline="") as out,
        ):
            first = source.readline(limits.LINE_BYTES + 1)
            limits.check_line(name, len(first))
            out.write("-\n" * masked_lines or first.removeprefix("\ufeff"))
            for _ in range(masked_lines - 1):
                source.readline()
            if size < 0:
                shutil.copyfileobj(source, out, _BLOCK)
            else:
                out.write(source.read(size) + source.readline(limits.LINE_BYTES))
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown. Try utf-8 or cp1252.") from None
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding.replace('_', '-')} text throughout. Pass --encoding with "
            "its encoding, such as cp1252, or save it as UTF-8."
        ) from None
    if first.count("\0") > len(first) / 4:
        raise InputError(
            f"{name} is not a table in any format that can be read. "
            "If it is UTF-16 with no byte-order mark, pass --encoding utf-16-le or utf-16-be."
        )
    return target
