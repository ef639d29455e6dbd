"""Giving a segment the user's own name."""

from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.errors import InputError
from segmentry.store.database import fetch

LONGEST_NAME = 80


def rename_segment(connection: Connection, segment_id: int, name: str) -> set[str | None]:
    """Rename a current segment, and give the markets that have it.

    Earlier runs change too, so that history groups under one name.
    """
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"A segment's name needs 1 to {LONGEST_NAME} characters.")
    segments = fetch(connection, "select market, segment_id, name from current_segments")
    markets = {row["market"] for row in segments if row["segment_id"] == segment_id}
    for row in segments:
        is_neighbour = row["market"] in markets and row["segment_id"] != segment_id
        if is_neighbour and row["name"].lower() == name.lower():
            raise InputError(f'Segment {row["segment_id"]} is already called "{row["name"]}".')
    for statement in (
        sql.load("store/rename"),
        "update current_segments set name = $name, is_renamed = true "
        "where segment_id = $segment_id",
        "update current_customers set segment_name = $name where segment_id = $segment_id",
    ):
        connection.execute(statement, {"name": name, "segment_id": segment_id})
    return markets


def runs_with(connection: Connection, segment_ids: list[int]) -> list[int]:
    """The runs that have one of these segments, the oldest first."""
    query = "select distinct run_id from segments where segment_id in $ids order by run_id"
    return [row["run_id"] for row in fetch(connection, query, {"ids": segment_ids})]
