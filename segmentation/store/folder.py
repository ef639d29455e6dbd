"""The output folder, changed all at once or not at all.

A change is made to a copy of the database in a draft folder, beside its pages. Renaming the copy
into place is the commit: open readers keep the old file, and none ever blocks a run. If the process
dies before that, the next one deletes the draft. If it dies after, the next one moves the pages.
"""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Self

import duckdb
from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.errors import InputError, SegmentryError
from segmentry.store import schema
from segmentry.store.database import FILE_NAME, attach, open_store, published_file
from segmentry.store.locking import locked

REPORT = "report.html"

Pages = Mapping[str, str]
"""HTML by its path inside the folder."""

_OUR_PAGE = b'<meta name="generator" content="Segmentry'


class OutputFolder:
    """An output folder that this process has locked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / FILE_NAME
        self._draft = path / ".draft"
        self._opening: Future[Connection] | None = None

    def __enter__(self) -> Self:
        self._check_ours()
        self._settle_draft()
        return self

    def __exit__(self, *_: object) -> None:
        self._settle_draft()

    def start_draft(self) -> Future[Connection]:
        """Open a copy of the database in the background, so that a long history costs little."""
        if self._opening is None:
            background = ThreadPoolExecutor(1)
            self._opening = background.submit(self._open_draft)
            background.shutdown(wait=False)
        return self._opening

    def read(self) -> Connection | None:
        """The published database, read-only, or None before the first run."""
        return open_store(self.path) if self.database.exists() else None

    def publish(self, change: Callable[[Connection], Pages]) -> None:
        """Apply a change to the database, and publish it with the pages that it returns."""
        copy = self._draft / FILE_NAME
        try:
            with closing(self.start_draft().result()) as connection:
                pages = change(connection)
                connection.commit()
                connection.execute("checkpoint segmentry")
            self._stage(pages)
            self._check_no_wal()
            # Read-only, because the .wal of someone's write would be replayed onto the next file.
            copy.chmod((self.database if self.database.exists() else copy).stat().st_mode & 0o444)
            _flush(copy)
            (self._draft / "ready").touch()
            copy.replace(self.database)
            _flush(self.path)
        except (
            OSError,
            duckdb.IOException,
            duckdb.TransactionException,
            duckdb.FatalException,
        ) as error:
            raise SegmentryError(f"Could not write to {self.path}: {error}") from error
        finally:
            self._settle_draft()

    def replace_pages(self, pages: Pages) -> None:
        self._settle_draft()
        try:
            self._stage(pages)
            (self._draft / "ready").touch()
        finally:
            self._settle_draft()

    def _open_draft(self) -> Connection:
        self._draft.mkdir()
        if has_runs := self.database.exists():
            _flush(shutil.copyfile(self.database, self._draft / FILE_NAME))
        connection = attach(self._draft / FILE_NAME, "storage_version 'v1.0.0'")
        connection.execute(f"set temp_directory = {sql.literal(self._draft / 'spill')}")
        # Trying these on each column takes a quarter of the time, and they seldom win.
        connection.execute("set disabled_compression_methods = 'alprd,dictionary'")
        connection.begin()
        if not has_runs:
            schema.create_schema(connection)
        return connection

    def _stage(self, pages: Pages) -> None:
        for name, html in pages.items():
            page = self._draft / "pages" / name
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(html, encoding="utf-8")
            _flush(page)

    def _settle_draft(self) -> None:
        """Finish a committed draft, or discard one that is not."""
        if self._opening:
            if not self._opening.exception():
                self._opening.result().close()
            self._opening = None
        ready, pages = self._draft / "ready", self._draft / "pages"
        if ready.exists() and not (self._draft / FILE_NAME).exists():
            for page in sorted(pages.rglob("*.html")):
                target = self.path / page.relative_to(pages)
                target.parent.mkdir(exist_ok=True)
                page.replace(target)
        ready.unlink(missing_ok=True)  # First, or a half-deleted draft could pass for committed.
        shutil.rmtree(self._draft, ignore_errors=True)

    def _check_no_wal(self) -> None:
        wal = self.path / f"{FILE_NAME}.wal"
        if wal.exists():
            raise InputError(
                f"{wal} holds someone's unsaved changes. Have them close the database, or move "
                "that file away to drop the changes. Open the database read-only."
            )

    def _check_ours(self) -> None:
        self._check_no_wal()
        if connection := self.read():
            with connection:
                foreign = schema.foreign_objects(connection)
            if foreign:
                raise InputError(
                    f"{self.database} holds objects that are not ours: {', '.join(foreign)}. "
                    "Move them to a database of your own, and ATTACH this one beside it."
                )
        elif (report := self.path / REPORT).exists() and _OUR_PAGE not in report.read_bytes():
            raise InputError(f"{report} is not a Segmentry report. Move it, or pass another --out.")


@contextmanager
def locked_folder(path: Path) -> Iterator[OutputFolder]:
    """Hold an output folder for one run at a time, creating it if need be."""
    if "?" in str(path.absolute()):  # DuckDB takes the rest of such a path for a URL's query.
        raise InputError(
            f'DuckDB cannot write under a path with a "?": {path}. Pass another --out.'
        )
    with locked(path), OutputFolder(path) as folder:
        yield folder


def existing_folder(out: Path | str | None) -> AbstractContextManager[OutputFolder]:
    return locked_folder(published_file(out).parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
