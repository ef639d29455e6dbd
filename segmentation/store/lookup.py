"""Finding the current segments that a user means by an id or a name."""

from duckdb import DuckDBPyConnection as Connection

from segmentry.errors import InputError
from segmentry.store.database import fetch


def segment_ids(connection: Connection, word: str) -> list[int]:
    """The segment with this id, or else those of this name: with --per, one in each market."""
    query = "select distinct segment_id, name from current_segments order by all"
    segments = fetch(connection, query)
    wanted = " ".join(word.split()).casefold()
    for column in ("segment_id", "name"):
        if ids := [row["segment_id"] for row in segments if str(row[column]).casefold() == wanted]:
            return list(dict.fromkeys(ids))
    known = "; ".join(f"{row['segment_id']} {row['name']}" for row in segments)
    raise InputError(f'There is no segment "{word}". There are: {known}.')
