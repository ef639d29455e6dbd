"""Changes to an output folder, which appear all at once or not at all.

They are made to a copy of the database in a draft folder, beside their pages. Renaming the copy
into place is the commit: open readers keep the old file, and only on Windows does one block a run.
If the process dies before that, the next one deletes the draft. If it dies after, the next one
moves the pages.
"""

import shutil
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.errors import InputError, SegmentryError
from segmentry.store.database import FILE_NAME, WRITABLE, attach
from segmentry.store.files import flush_file, flush_folder, remove_folder, replace_file
from segmentry.store.migrations import migrate
from segmentry.store.schema import create_schema

Pages = Mapping[str, str]
"""HTML by its path inside the folder."""

_DISK_ERRORS = (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException)


class Draft:
    """The unpublished changes to a folder that this process has locked."""

    def __init__(self, out: Path) -> None:
        self._out, self._published = out, out / FILE_NAME
        self._folder = out / ".draft"
        self._copy = self._folder / FILE_NAME
        self._opening: Future[Connection] | None = None
        self.changed: Connection | None = None
        """The database with the changes so far, if there are any."""

    def prepare(self) -> Future[Connection]:
        """Open a copy of the database in the background, so that a long history costs little."""
        if self._opening is None:
            background = ThreadPoolExecutor(1)
            self._opening = background.submit(self._open_copy)
            background.shutdown(wait=False)
        return self._opening

    def change(self, change: Callable[[Connection], Pages]) -> None:
        """Apply a change to the database, and add the pages that it returns."""
        with self._writing():
            self.changed = self.prepare().result()
            pages = change(self.changed)
            self.changed.commit().begin()
        self.add(pages)

    def add(self, pages: Pages) -> None:
        with self._writing():
            for name, html in pages.items():
                page = self._folder / "pages" / name
                page.parent.mkdir(parents=True, exist_ok=True)
                page.write_text(html, encoding="utf-8")
                flush_file(page)

    def page(self, name: str) -> str | None:
        """A page as it would be after publishing, if there is one."""
        paths = (self._folder / "pages" / name, self._out / name)
        return next((path.read_text("utf-8") for path in paths if path.exists()), None)

    def publish(self) -> None:
        with self._writing():
            if self.changed:
                self.changed.commit().execute("checkpoint segmentry").close()
                refuse_wal(self._out)
                # Read-only: the .wal of someone's write would be replayed onto the next file.
                model = self._published if self._published.exists() else self._copy
                flush_file(self._copy)
                self._copy.chmod(model.stat().st_mode & 0o444)
                (self._folder / "ready").touch()
                replace_file(self._copy, self._published)
                flush_folder(self._out)
            elif (self._folder / "pages").exists():
                self._close()
                self._copy.unlink(missing_ok=True)
                (self._folder / "ready").touch()
            self.settle()

    def settle(self) -> None:
        """Finish a committed draft, or discard one that is not."""
        self._close()
        ready, pages = self._folder / "ready", self._folder / "pages"
        if ready.exists() and not self._copy.exists():
            for page in sorted(pages.rglob("*.html")):
                target = self._out / page.relative_to(pages)
                target.parent.mkdir(exist_ok=True)
                replace_file(page, target)
        ready.unlink(missing_ok=True)  # First, or a half-deleted draft could pass for committed.
        remove_folder(self._folder)

    def _close(self) -> None:
        if self._opening and not self._opening.exception():
            self._opening.result().close()
        self._opening = self.changed = None

    def _open_copy(self) -> Connection:
        self._folder.mkdir(exist_ok=True)
        if has_runs := self._published.exists():
            flush_file(shutil.copyfile(self._published, self._copy))
        connection = attach(self._copy, WRITABLE)
        connection.execute(f"set temp_directory = {sql.literal(self._folder / 'spill')}")
        if has_runs:
            migrate(connection)
        connection.begin()
        if not has_runs:
            create_schema(connection)
        return connection

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except _DISK_ERRORS as error:
            raise SegmentryError(f"Could not write to {self._out}: {error}") from error


def refuse_wal(out: Path) -> None:
    wal = out / f"{FILE_NAME}.wal"
    if wal.exists():
        raise InputError(
            f"{wal} holds someone's unsaved changes. Have them close the database, or move "
            "that file away to drop the changes. Open the database read-only."
        )
