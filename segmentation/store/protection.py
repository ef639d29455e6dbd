"""No command writes over a file that it or a run has read, or over an output folder's own files."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from segmentry.errors import InputError
from segmentry.sources.readers.opening import files_named
from segmentry.sources.readers.postgres import is_url
from segmentry.store.database import FILE_NAME, fetch, open_store
from segmentry.store.folder import REPORT

_STANDARD_INPUT = 0
_QUOTED_OR_DOTTED = re.compile(r"""'((?:[^']|'')*)'|"([^"]*)"|(\w+(?:\.\w+)+)""")
_MORE = r" and [\d,]+ more$"
_FILE_OR_GLOB = re.compile(r"\.[\w*]+$|\w/.*\*$")


def protect_files(
    target: Path | str | None, out: Path, inputs: Iterable[object] = (), option: str = "--to"
) -> None:
    """Refuse a target that is not the command's to replace. Call it before writing any file.

    `inputs` is what the command itself reads: paths, folders, globs or "-". `option` is the one
    that named the target.
    """
    if target in (None, "-") or is_url(target):
        return
    assert target is not None
    path, inputs = Path(target), list(inputs)
    if _is_in_store(path.resolve(), out.resolve()):
        raise InputError(
            f"{option} {target} is one of the output folder's own files. Name another."
        )
    if path.exists() and (
        _is_among(path, files_of(inputs)) or _is_piped_in(path, inputs) or _was_read(path, out)
    ):
        raise InputError(f"{option} {target} would overwrite the source. Name another file.")


def files_of(inputs: Iterable[object]) -> list[Path]:
    """The files that exist of those that paths, folders and globs name."""
    names = [os.fspath(name) for name in inputs if isinstance(name, str | os.PathLike)]
    return [path for name in names for path in files_named(name)]


def names_in_sql(text: str) -> list[str]:
    """Whatever in a query could be a file's name: DuckDB reads `from 'a.csv'` and `from a.csv`."""
    texts = ("".join(groups).replace("''", "'") for groups in _QUOTED_OR_DOTTED.findall(text))
    return [name for name in texts if _FILE_OR_GLOB.search(name)]


def remember_files(connection: Connection, files: Iterable[Path], out: Path) -> None:
    """Add the files that a run read to those that are protected."""
    paths = sorted({path.resolve() for path in files if path.is_file()})
    columns = {
        "path": [os.fsencode(path).decode(errors="replace") for path in paths],
        "relative_path": [_relative(path, out) for path in paths],
    }
    connection.register("arriving", pa.table(columns, pa.schema(dict.fromkeys(columns, "string"))))
    connection.execute("insert into source_files from arriving except from source_files")
    connection.unregister("arriving")


def files_read_as(connection: Connection, source: str) -> tuple[Path, ...]:
    """Those of the files that runs have read which a value of `runs.source` may stand for."""
    patterns = _patterns(_endings(_names_in(re.sub(_MORE, "", source))))
    paths = (Path(row["path"]) for row in fetch(connection, "from source_files order by path"))
    return tuple(path for path in paths if _fits(path, patterns))


def _relative(path: Path, out: Path) -> str | None:
    with suppress(ValueError):  # On Windows no relative path leads to another drive.
        return os.fsencode(os.path.relpath(path, out.resolve())).decode(errors="replace")
    return None


def _is_in_store(path: Path, out: Path) -> bool:
    if path.parent == out / "reports":
        return path.suffix == ".html"
    own = (FILE_NAME, f"{FILE_NAME}.wal", REPORT, ".lock", ".draft")
    return any(path.is_relative_to(out / name) for name in own)


def _is_among(path: Path, files: Iterable[Path]) -> bool:
    # By inode, so that a link or another letter case is the same file.
    return any(file.exists() and path.samefile(file) for file in files)


def _is_piped_in(path: Path, inputs: list[object]) -> bool:
    reads_it = any(isinstance(name, str) and name == "-" for name in inputs)
    return reads_it and os.path.samestat(path.stat(), os.fstat(_STANDARD_INPUT))


def _was_read(path: Path, out: Path) -> bool:
    if not (out / FILE_NAME).exists():
        return False
    with open_store(out) as connection:
        files, names = (fetch(connection, f"from source_{kind}") for kind in ("files", "names"))
    places = [place for row in files for place in row.values() if place]
    return _is_among(path, (out.resolve() / place for place in places)) or any(
        _may_be_named(path, out, row["source"], row["last_read"]) for row in names
    )


def _may_be_named(path: Path, out: Path, source: str, last_read: datetime) -> bool:
    """Whether a list such as `a.csv, b.csv, old/*.csv and 2 more` may include a file.

    The folder that the names start from is unknown, so a path that ends like one is taken for it.
    """
    listed, has_more = re.subn(_MORE, "", source)
    names = list(_names_in(listed))
    if _is_among(path, files_of(base / name for base in (Path(), out / "..") for name in names)):
        return True
    path = path.resolve()
    endings = _endings(names)
    patterns = _patterns(endings)
    if has_more and datetime.fromtimestamp(path.stat().st_mtime, UTC) <= last_read.replace(
        tzinfo=UTC
    ):
        patterns += [f"*/{Path(ending).parent / f'*{Path(ending).suffix}'}" for ending in endings]
    return _fits(path, patterns)


def _endings(names: Iterable[str]) -> list[str]:
    return [re.sub(r"^(\.\./)+", "", Path(name).as_posix()).lstrip("/") for name in names]


def _patterns(endings: list[str]) -> list[str]:
    return [f"*/{ending}{inside}" for ending in endings for inside in ("", "/*")]


def _fits(path: Path, patterns: list[str]) -> bool:
    return any(
        fnmatch(path.as_posix(), pattern) or path.as_posix().endswith(pattern[1:])
        for pattern in patterns
    )


def _names_in(listed: str) -> Iterator[str]:
    """Each run of the list's pieces, since a name may itself hold a comma or an "and"."""
    pieces = re.split("(, | and )", listed)
    for start in range(0, len(pieces), 2):
        for end in range(start + 1, len(pieces) + 1, 2):
            yield os.path.expanduser("".join(pieces[start:end]))  # noqa: PTH111
