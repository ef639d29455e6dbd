"""export(): the current customers, or the model as SQL."""

import re
from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation

from segmentry.flows.delivery import deliver
from segmentry.settings.config_file import as_tuple, output_folder
from segmentry.sources.readers.postgres import is_url
from segmentry.store.database import fetch, open_store
from segmentry.store.file_export import replacing
from segmentry.store.lookup import segment_ids
from segmentry.store.protection import protect_files


def export(
    to: Path | str,
    *,
    segment: int | str | Sequence[int | str] = (),
    table: str = "customer_segments",
    out: Path | str | None = None,
    config: Path | str | None = None,
) -> int | None:
    """Write the current customers, or those of some segments, and give their number.

    `to` is a .csv, .parquet or .xlsx file, or a Postgres URL. A .sql file gets the model instead.
    """
    folder, target = output_folder(out, config), str(to)
    with open_store(folder) as connection:
        protect_files(target, folder)
        if target.lower().endswith(".sql") and not is_url(target):
            _export_model(connection, Path(target))
            return None
        rows = _customers(connection, [str(word) for word in as_tuple(segment)])
        ((count,),) = rows.count("*").fetchall()
        deliver(rows, target, table=table)
    return int(count)


def _export_model(connection: Connection, path: Path) -> None:
    from segmentry.store.models import current_scorer
    from segmentry.store.scoring_sql import portable_expression

    with replacing(path) as draft:
        draft.write_text(portable_expression(current_scorer(connection).models), encoding="utf-8")


def _customers(connection: Connection, segments: list[str]) -> Relation:
    rows = connection.table("current_customers")
    if not fetch(connection, "from current_segments where market is not null"):
        rows = rows.project("* exclude (market)")
    if not segments:
        return rows
    # A name may hold commas itself, so only a list of ids is split.
    words = [w for s in segments for w in (s.split(",") if re.fullmatch(r"[\d, ]+", s) else [s])]
    ids = [found for word in words for found in segment_ids(connection, word)]
    return rows.filter(f"segment_id in {ids}")
