"""Parquet files, which are read in place."""

from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from segmentry import sql
from segmentry.errors import InputError
from segmentry.sources.columns.ranks import rank
from segmentry.sources.engine import gist
from segmentry.sources.readers.part import Part
from segmentry.sources.words import name_key


def read_parquet(path: Path, name: str) -> Part:
    """A file, with a column for each folder above it that is named like country=FR."""
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            schema, metadata = file.schema_arrow, file.metadata
    except pa.ArrowException as error:
        raise InputError(f"{name} cannot be read: {gist(error)}") from None
    relation = sql.render("staging/parquet", path=path, partitions=_partitions(path, schema.names))
    types = dict(zip(schema.names, schema.types, strict=True))
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    firsts = accumulate((group.num_rows for group in groups), initial=0)
    pieces = list(zip(firsts, (group.total_byte_size for group in groups), strict=False))
    return Part(
        name, relation, row="_row", is_in_order=True, arrow_types=types, pieces=pieces or [(0, 0)]
    )


def _partitions(path: Path, own: list[str]) -> dict[str, str | None]:
    """A folder never takes the place of the file's own column, nor of its own dates."""
    is_dated = any(rank("date", name) for name in own)
    pairs = (folder.split("=") for folder in path.absolute().parent.parts if folder.count("=") == 1)
    return {
        key: None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, value in pairs
        if key and name_key(key) not in map(name_key, own) and not (is_dated and rank("date", key))
    }
