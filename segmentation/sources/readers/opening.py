"""From what the user named to the parts of a source. A file's bytes tell its format."""

import codecs
import glob
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from segmentry.errors import InputError, UnfitOptionError
from segmentry.settings.source import SourceSettings
from segmentry.sources import limits
from segmentry.sources.engine import Engine, explained
from segmentry.sources.parsing import layout
from segmentry.sources.readers import databases, delimited, frames, postgres, text
from segmentry.sources.readers.json_lines import read_json
from segmentry.sources.readers.parquet import read_parquet
from segmentry.sources.readers.part import Part
from segmentry.sources.words import listed

_HEAD_CHARACTERS = 2**19
_STANDARD_INPUT = "standard input"
_DATABASES = ("duckdb", "sqlite")
_MAGIC = {
    b"\x1f\x8b": "gzip",
    b"SQLite format 3": "sqlite",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1": "parquet",
}


def name_of(sources: Sequence[Any]) -> str:
    """What to call a source in messages and reports."""
    names = [
        _STANDARD_INPUT if source == "-" else postgres.redact(source)
        for source in map(os.fspath, filter(_is_named, sources))
    ]
    return listed(names, 3, quote="") if names else frames.NAME


def open_parts(engine: Engine, sources: Sequence[Any], settings: SourceSettings) -> list[Part]:
    """Every file, sheet or table that the sources name."""
    if not sources:
        raise InputError("No source was given. Name a file of orders or customers.")
    if settings.table and settings.query:
        raise InputError("Pass --table or --query, not both.")
    parts: list[Part] = []
    files: dict[Path, Path] = {}
    for source in sources:
        if not _is_named(source):
            _refuse_options(settings, frames.NAME, "table", "query", "sheet")
            parts.append(frames.read_frame(engine, source))
        elif postgres.is_url(source):
            parts.append(databases.read_postgres(engine, source, settings.table, settings.query))
        elif source == "-":
            copy = _copy(engine, sys.stdin.buffer)
            parts += _open_file(engine, copy, _STANDARD_INPUT, settings, may_stream=False)
        else:
            files |= {path.resolve(): path for path in _paths(os.fspath(source))}
    if len(files) > limits.FILES:
        raise InputError(f"{len(files):,} files were named, and the limit is {limits.FILES:,}.")
    is_large = sum(path.stat().st_size for path in files.values()) > delimited.STREAM_ABOVE_BYTES
    has_namesakes = len({path.name for path in files.values()}) < len(files)
    for path in sorted(files.values()):
        name = _printable(str(path) if has_namesakes else path.name)
        with explained(name):
            parts += _open_file(engine, path, name, settings, may_stream=is_large)
    return parts


def are_databases(sources: Sequence[object]) -> bool:
    """Whether any source is a Postgres server, or a DuckDB or SQLite file."""
    kinds = map(_kind, resolved_files(sources))
    return any(map(postgres.is_url, sources)) or any(kind in _DATABASES for kind in kinds)


def hold_tables(sources: Sequence[object]) -> bool:
    """Whether any source is a database or a workbook."""
    return are_databases(sources) or "workbook" in map(_kind, resolved_files(sources))


def are_divisible(sources: Sequence[object]) -> bool:
    """Whether they are several files or row groups, of kinds that workers may parse in part."""
    files = resolved_files(sources)
    kinds = set(map(_kind, files))
    if not all(map(_is_named, sources)) or "-" in sources or any(map(postgres.is_url, sources)):
        return False
    if len(files) == 1:
        return kinds == {"parquet"} and len(read_parquet(*files, name_of(sources)).pieces) > 1
    is_streamed = sum(path.stat().st_size for path in files) > delimited.STREAM_ABOVE_BYTES
    return bool(files) and kinds <= ({"parquet", "text"} if is_streamed else {"parquet"})


def tables_in(engine: Engine, sources: Sequence[object]) -> dict[str, list[str]]:
    """The columns of each table, if the sources are one database."""
    if len(sources) == 1 and postgres.is_url(sources[0]):
        return databases.postgres_tables(str(sources[0]))
    files = list(resolved_files(sources))
    kind = _kind(files[0]) if len(files) == len(sources) == 1 else None
    if kind == "duckdb":
        with explained(files[0].name):
            return databases.duckdb_tables(engine, files[0])
    return databases.sqlite_tables(files[0]) if kind == "sqlite" else {}


def resolved_files(sources: Sequence[Any]) -> set[Path]:
    """The ordinary files among the sources. A pipe must not be looked into before it is read."""
    names = map(os.fspath, filter(_is_named, sources))
    return {path.resolve() for name in names for path in files_named(name) if path.is_file()}


def _kind(path: Path) -> str:
    """What a file's first bytes say that it is."""
    with path.open("rb") as file:
        magic = file.read(20)
    if magic[8:12] == b"DUCK" and b"\0" in magic:
        return "duckdb"
    return next((kind for start, kind in _MAGIC.items() if magic.startswith(start)), "text")


def _is_named(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _paths(pattern: str) -> Iterator[Path]:
    if re.match(r"[a-z][\w+]+://", pattern, re.IGNORECASE):
        raise InputError(
            f"{postgres.redact(pattern)}: only postgresql:// addresses can be read. "
            "Save the data to a file first."
        )
    if not (files := files_named(pattern)):
        postgres.refuse_keywords(pattern)
        raise InputError(f"{postgres.redact(pattern)}: no such file. Check the path.")
    yield from files


def files_named(pattern: str) -> list[Path]:
    """The files that a path, a folder or a glob stands for."""
    pattern = os.path.expanduser(pattern)  # noqa: PTH111 (Path raises for an unknown user)
    if os.path.isdir(pattern):  # noqa: PTH112 (Path takes "" for the current folder)
        pattern = f"{glob.escape(pattern)}/**/[!_]*"  # Spark leaves markers such as _SUCCESS.
    elif os.path.exists(pattern):  # noqa: PTH110
        pattern = glob.escape(pattern)
    found = [Path(name) for name in glob.glob(pattern, recursive=True)]  # noqa: PTH207
    return [path for path in found if not path.is_dir() and not path.name.startswith("~$")]


def _copy(engine: Engine, stream: BinaryIO) -> Path:
    with (copy := engine.new_file()).open("wb") as out:
        shutil.copyfileobj(stream, out)
    return copy


def _open_file(
    engine: Engine, path: Path, name: str, settings: SourceSettings, may_stream: bool
) -> list[Part]:
    if not path.is_file():  # A pipe can be read only once.
        with path.open("rb") as stream:
            path = _copy(engine, stream)
    if _kind(path) == "gzip":
        path = text.unpack(path, name, engine.new_file())
    kind = _kind(path)
    if kind == "duckdb":
        return [databases.read_duckdb(engine, path, name, settings.table, settings.query)]
    if kind == "sqlite":
        return [databases.read_sqlite(engine, path, name, settings.table, settings.query)]
    _refuse_options(settings, name, "table", "query")
    if kind == "workbook":
        from segmentry.sources.readers.excel import read_sheets

        return read_sheets(engine, path, name, settings.sheet)
    if kind == "parquet":
        return [read_parquet(path, name)]
    return [_open_text(engine, path, name, settings.encoding, may_stream)]


def _open_text(
    engine: Engine, path: Path, name: str, encoding: str | None, may_stream: bool
) -> Part:
    at_start = encoding or text.encoding_of(path, name, 2 * limits.LINE_BYTES)
    head = text.recode(path, name, at_start, engine.new_file(), _HEAD_CHARACTERS)
    with head.open(encoding="utf-8", newline="\n") as source:
        start = list(islice(source, layout.SAMPLE_ROWS))
    opening = "".join(start[:20]).lstrip()
    if not opening:
        raise InputError(f"{name} is empty.")
    if re.match(r'(```.*\n|//.*\n|#.*\n)?(\[\s*)?\{\s*"', opening):
        return read_json(engine, text.recode(path, name, encoding, engine.new_file()), name)
    if re.match(r"<(\?xml|!doctype|html|table)|%PDF", opening, re.IGNORECASE):
        raise InputError(f"{name} is a web page or document, not a table. Export it as CSV.")
    may_stream = may_stream or path.stat().st_size > delimited.STREAM_ABOVE_BYTES
    may_stream &= codecs.lookup(at_start).name.startswith("utf-8")
    return delimited.read_delimited(engine, path, name, encoding, start, may_stream)


def _refuse_options(settings: SourceSettings, name: str, *options: str) -> None:
    for option in options:
        if getattr(settings, option):
            message = f"--{option} does not apply to {name}. To filter rows, pass --where."
            raise UnfitOptionError(message, f"--{option}")
