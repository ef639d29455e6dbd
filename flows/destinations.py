"""Where a run's tables go: an output folder, or memory."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from duckdb import DuckDBPyConnection as Connection

from segmentry.flows.pages import (
    outdated_pages,
    page_name,
    pages_of,
    remove_other_pages,
    was_left_anonymous,
)
from segmentry.lineage.proposals import Invocation
from segmentry.settings.inheritance import Inheritance
from segmentry.settings.job import Job
from segmentry.sources.readers.postgres import redact
from segmentry.store.database import FILE_NAME, connect, fetch, open_store
from segmentry.store.draft import Draft, Pages
from segmentry.store.folder import REPORT, changing
from segmentry.store.handing_down import inheritance_of
from segmentry.store.protection import files_of, remember_files
from segmentry.store.recording import Run, prune_runs, record_run
from segmentry.store.schema import create_schema
from segmentry.store.summary import Summary, summarise

_NOTHING = Inheritance(0, {}, {})


class Destination(Protocol):
    def earlier_runs(self) -> AbstractContextManager[Connection | None]: ...

    def inheritance(self) -> Inheritance:
        """The options that a run here may inherit."""

    def invocation(self) -> Invocation:
        """How to type a command for this source and folder."""

    def record(self, run: Run) -> None:
        """Add a run, which only this destination sees until it is published."""

    def publish(self) -> None: ...

    def summary(self, run_id: int, *, is_new: bool) -> Summary: ...


class InMemory:
    """Holds one run, and writes nothing."""

    def __init__(self) -> None:
        self.connection = connect()
        create_schema(self.connection)

    def earlier_runs(self) -> AbstractContextManager[None]:
        return nullcontext()

    def inheritance(self) -> Inheritance:
        return _NOTHING

    def invocation(self) -> Invocation:
        return Invocation()

    def record(self, run: Run) -> None:
        record_run(self.connection, run)

    def publish(self) -> None:
        pass

    def summary(self, run_id: int, *, is_new: bool) -> Summary:
        return summarise(self.connection, run_id, is_new=is_new)


class InFolder:
    """Adds runs to segments.duckdb, and writes their reports beside it."""

    def __init__(self, job: Job, draft: Draft) -> None:
        self._job, self._out, self._draft = job, job.folder, draft
        self._kept_runs: set[int] | None = None

    def earlier_runs(self) -> AbstractContextManager[Connection | None]:
        if self._draft.changed or not (self._out / FILE_NAME).exists():
            return nullcontext(self._draft.changed)
        return open_store(self._out)

    def inheritance(self) -> Inheritance:
        return inheritance_in(self._job)

    def invocation(self) -> Invocation:
        if not self._job.is_named:
            return Invocation(out=_as_typed(self._out))
        return Invocation(tuple(map(_as_typed, self._job.sources)), _as_typed(self._out))

    def record(self, run: Run) -> None:
        def change(connection: Connection) -> Pages:
            replaced = fetch(connection, "select distinct run_id from runs where is_current")
            record_run(connection, run)
            inputs = replace(self._job, settings=run.settings).inputs
            remember_files(connection, files_of(inputs), self._out)
            if run.settings.keep_runs:
                self._kept_runs = prune_runs(connection, run.settings.keep_runs)
            pages = pages_of(connection, run.history.run_id, self._out)
            for row in replaced:
                pages |= outdated_pages(connection, row["run_id"], self._draft)
            return pages

        self._draft.change(change)

    def publish(self) -> None:
        self._draft.publish()
        if self._kept_runs:
            remove_other_pages(self._out, self._kept_runs)

    def summary(self, run_id: int, *, is_new: bool) -> Summary:
        with self.earlier_runs() as connection:
            assert connection
            summary = summarise(connection, run_id, is_new=is_new)
            report = self._out / (REPORT if summary["is_current"] else page_name(run_id))
            if not is_new and not report.exists():
                self._draft.add(pages_of(connection, run_id, self._out))
        return summary | {"database": str(self._out / FILE_NAME), "report": str(report)}


def _as_typed(place: object) -> str:
    """Reports get mailed, so a command in one has no password and no home folder spelt out."""
    home = f"{Path.home()}/"
    text = redact(str(place))
    return f"~/{text.removeprefix(home)}" if text.startswith(home) and home != "//" else text


def inheritance_in(job: Job) -> Inheritance:
    """The options that a job may inherit from the current run of its folder."""
    if job.has_config or not (job.folder / FILE_NAME).exists():
        return _NOTHING
    with open_store(job.folder) as connection:
        found = inheritance_of(connection)
        if was_left_anonymous(connection, job.folder, found.run_id):
            return replace(found, options={**found.options, "anonymous": True})
        return found


@contextmanager
def in_folder(job: Job) -> Iterator[InFolder]:
    with changing(job.folder) as draft:
        draft.prepare()
        yield InFolder(job, draft)
