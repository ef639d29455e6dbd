"""Finding the segments that a user means by an id or a name."""

import re
from collections.abc import Sequence

from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation

from segmentry.errors import InputError
from segmentry.store.database import current_run_id, fetch


def in_segments(
    connection: Connection, customers: Relation, segments: Sequence[str], run_id: int | None = None
) -> Relation:
    """The customers of the segments that --segment names, or all of them if it names none."""
    if not segments:
        return customers
    # A name may hold commas itself, so only a list of ids is split.
    words = [w for s in segments for w in (s.split(",") if re.fullmatch(r"[\d, ]+", s) else [s])]
    ids = [found for word in words for found in segment_ids(connection, word, run_id)]
    return customers.filter(f"segment_id in {ids}")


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
