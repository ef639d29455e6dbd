"""Finding the segments that a user means by an id or a name."""

from duckdb import DuckDBPyConnection as Connection

from segmentry.errors import InputError
from segmentry.store.database import current_run_id, fetch


def segment_ids(connection: Connection, word: str, run_id: int | None = None) -> list[int]:
    """The segment with this id, or else those of this name: with --per, one in each market."""
    query = "select distinct segment_id, name from segments where run_id = $run_id order by all"
    segments = fetch(connection, query, {"run_id": run_id or current_run_id(connection)})
    wanted = " ".join(word.split()).casefold()
    for column in ("segment_id", "name"):
        if ids := [row["segment_id"] for row in segments if str(row[column]).casefold() == wanted]:
            return list(dict.fromkeys(ids))
    known = "; ".join(f"{row['segment_id']} {row['name']}" for row in segments)
    raise InputError(f'There is no segment "{word}". There are: {known}.')
