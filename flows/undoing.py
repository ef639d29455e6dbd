"""undo(): removing the latest run from an output folder."""

from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from segmentry.flows.pages import pages_of, remove_other_pages
from segmentry.settings.config_file import output_folder
from segmentry.store.database import fetch, published_file
from segmentry.store.draft import Pages
from segmentry.store.folder import changing
from segmentry.store.undoing import Undone, undo_run


def undo(*, out: Path | str | None = None, config: Path | str | None = None) -> Undone:
    """Remove the latest run and its reports. The one before is current again, with its options."""
    folder = published_file(output_folder(out, config)).parent
    done: list[Undone] = []
    kept: set[int] = set()

    def change(connection: Connection) -> Pages:
        done.append(undo_run(connection))
        kept.update(row["run_id"] for row in fetch(connection, "select run_id from runs"))
        return pages_of(connection, done[0].current_run_id, folder)

    with changing(folder) as draft:
        draft.change(change)
        draft.publish()
        remove_other_pages(folder, kept)
    return done[0]
