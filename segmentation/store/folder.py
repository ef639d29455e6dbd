"""Taking an output folder for a change, once it is sure to be ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from segmentry.errors import InputError
from segmentry.store.database import FILE_NAME, open_as_stored
from segmentry.store.draft import Draft, refuse_wal
from segmentry.store.locking import locked
from segmentry.store.schema import foreign_objects

REPORT = "report.html"

_OUR_PAGE = b'<meta name="generator" content="Segmentry'


@contextmanager
def changing(out: Path) -> Iterator[Draft]:
    """Hold a folder, creating it if need be. The draft is published if the block ends well."""
    if "?" in str(out.absolute()):  # DuckDB takes the rest of such a path for a URL's query.
        raise InputError(f'DuckDB cannot write under a path with a "?": {out}. Pass another --out.')
    with locked(out):
        _refuse_foreign(out)
        draft = Draft(out)
        draft.settle()
        try:
            yield draft
            draft.publish()
        finally:
            draft.settle()


def _refuse_foreign(out: Path) -> None:
    refuse_wal(out)
    database, report = out / FILE_NAME, out / REPORT
    if database.exists():
        with open_as_stored(database) as connection:
            foreign = foreign_objects(connection)
        if foreign:
            raise InputError(
                f"{database} holds objects that are not ours: {', '.join(foreign)}. "
                "Move them to a database of your own, and ATTACH this one beside it."
            )
    elif report.exists() and _OUR_PAGE not in report.read_bytes():
        raise InputError(f"{report} is not a Segmentry report. Move it, or pass another --out.")
