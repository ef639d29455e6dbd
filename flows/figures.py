"""Every chart of a run as a file."""

from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from segmentry.flows.pages import market_name
from segmentry.reports.drawing import save
from segmentry.reports.slides import Slide, every_slide
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import Tables
from segmentry.store.database import rows_of
from segmentry.store.file_export import replacing
from segmentry.store.protection import protect_files


def write_figures(connection: Connection, run_id: int, out: Path, to: Path, ending: str) -> None:
    """Into the folder `to`, with a folder in it for each market."""
    slides: dict[Path, Slide] = {}
    for run in rows_of(connection, "runs", run_id):
        if run["problem"] is None:
            folder = to if run["market"] is None else to / market_name(run["market"])
            named = every_slide(StoredRun(Tables(connection, run_id, run["market"])))
            slides |= {folder / f"{name}.{ending}": slide for name, slide in named.items()}
    for path in slides:
        protect_files(path, out, option="--figures")
    for path, slide in slides.items():
        with replacing(path) as draft:
            save(slide, draft)
