"""Where a run's tables go: an output folder, or memory."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Protocol

from duckdb import DuckDBPyConnection as Connection

from segmentry.flows.pages import page_name, pages_of, remove_stale_pages
from segmentry.store.database import connect, open_store
from segmentry.store.folder import REPORT, OutputFolder, Pages, locked_folder
from segmentry.store.recording import Run, prune_runs, record_run
from segmentry.store.schema import create_schema
from segmentry.store.summary import Summary, summarise


class Destination(Protocol):
    def earlier_runs(self) -> AbstractContextManager[Connection | None]: ...

    def expect_run(self) -> None:
        """Get ready for `publish`."""

    def publish(self, run: Run) -> None: ...

    def summary(self, run_id: int) -> Summary: ...


class InMemory:
    """Holds one run, and writes nothing."""

    def __init__(self) -> None:
        self.connection = connect()

    def earlier_runs(self) -> AbstractContextManager[None]:
        return nullcontext()

    def expect_run(self) -> None:
        create_schema(self.connection)

    def publish(self, run: Run) -> None:
        record_run(self.connection, run)

    def summary(self, run_id: int) -> Summary:
        return summarise(self.connection, run_id)


class InFolder:
    """Adds runs to segments.duckdb, and writes their reports beside it."""

    def __init__(self, folder: OutputFolder) -> None:
        self._folder = folder

    def earlier_runs(self) -> AbstractContextManager[Connection | None]:
        return self._folder.read() or nullcontext()

    def expect_run(self) -> None:
        self._folder.start_draft()

    def publish(self, run: Run) -> None:
        def change(connection: Connection) -> Pages:
            record_run(connection, run)
            if run.settings.keep_runs:
                prune_runs(connection, run.settings.keep_runs)
            return pages_of(connection, run.history.run_id)

        self._folder.publish(change)
        if run.settings.keep_runs:
            remove_stale_pages(self._folder.path)

    def summary(self, run_id: int) -> Summary:
        with open_store(self._folder.path) as connection:
            summary = summarise(connection, run_id)
            report = self._folder.path / (REPORT if summary["is_current"] else page_name(run_id))
            if not report.exists():
                self._folder.replace_pages(pages_of(connection, run_id))
        return summary | {"database": str(self._folder.database), "report": str(report)}


@contextmanager
def in_folder(out: Path) -> Iterator[InFolder]:
    with locked_folder(out) as folder:
        yield InFolder(folder)
