"""report() and rename(): the commands that render a stored run again."""

from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from segmentry.errors import InputError
from segmentry.flows.pages import page_name, pages_of
from segmentry.settings.config_file import output_folder
from segmentry.store.database import known_run_id, open_store, published_file
from segmentry.store.draft import Pages
from segmentry.store.folder import REPORT, changing
from segmentry.store.handing_down import make_anonymous
from segmentry.store.lookup import segment_ids
from segmentry.store.renaming import rename_segment, runs_with

FIGURE_FORMATS = ("png", "svg", "pdf")


def report(
    *,
    run: int | None = None,
    anonymous: bool = False,
    figures: Path | str | None = None,
    format: str | None = None,
    out: Path | str | None = None,
    config: Path | str | None = None,
) -> Path:
    """Render a stored run again, by default the current one, and give the page's path.

    `anonymous` lasts: the run's reports stay so, and the runs that follow it inherit it.
    `figures` is a folder for every chart as a file, in the `format` png, svg or pdf.
    """
    if format and (figures is None or format.lower() not in FIGURE_FORMATS):
        raise InputError(
            f"--format goes with --figures, and is one of: {', '.join(FIGURE_FORMATS)}."
        )
    folder = published_file(output_folder(out, config)).parent
    with changing(folder) as draft, open_store(folder) as connection:
        run_id = known_run_id(connection, run)
        if figures is not None:
            from segmentry.flows.figures import write_figures  # It imports matplotlib.

            ending = (format or FIGURE_FORMATS[0]).lower()
            write_figures(connection, run_id, folder, Path(figures).expanduser(), ending)
        pages = pages_of(connection, run_id, folder, anonymous=anonymous)
        draft.add(pages)
        if anonymous:
            draft.change(partial(_lastingly_anonymous, run_id=run_id))
    return folder / (REPORT if REPORT in pages else page_name(run_id))


def rename(
    segment: int | str,
    name: str,
    *,
    out: Path | str | None = None,
    config: Path | str | None = None,
) -> list[int]:
    """Rename a segment, given by id or name, and give its id: with `per`, one in each market.

    The reports of earlier runs get the name too.
    """
    folder = published_file(output_folder(out, config)).parent
    ids: list[int] = []

    def change(connection: Connection) -> Pages:
        ids.extend(segment_ids(connection, str(segment)))
        markets = [rename_segment(connection, segment_id, name) for segment_id in ids]
        pages: dict[str, str] = {}
        for run_id in runs_with(connection, ids):
            pages |= pages_of(connection, run_id, folder, markets=set().union(*markets))
        return pages

    with changing(folder) as draft:
        draft.change(change)
    return ids


def _lastingly_anonymous(connection: Connection, run_id: int) -> Pages:
    make_anonymous(connection, run_id)
    return {}
