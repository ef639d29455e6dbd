"""Tables in memory: pandas, Polars, Arrow, or anything else that exports an Arrow stream."""

from typing import Any

import pyarrow as pa

from segmentry.errors import InputError
from segmentry.sources import limits
from segmentry.sources.engine import Engine
from segmentry.sources.readers.part import Part

NAME = "the table"
_STREAM_ABOVE_ROWS = 1_000_000


def read_frame(engine: Engine, frame: Any) -> Part:
    """A table in memory. A large one is read in place."""
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        table = _from_pandas(frame)
    elif hasattr(frame, "collect_schema"):
        table = frame.lazy().collect().to_arrow()
    elif hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "iloc"):
        table = pa.table(frame)
    else:
        raise InputError(
            f"A {type(frame).__name__} is not a source. Pass a path, a Postgres URL, "
            "or a pandas, Polars or Arrow table."
        )
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    if not table.num_columns:
        raise InputError("The table has no columns.")
    header, view = table.column_names, engine.new_name()
    columns = list(map(_readable, table.columns))
    engine.db.register(view, pa.table(columns, [f"f{i}" for i in range(len(header))]))

    def load() -> Part:
        staged = engine.new_name()
        engine.rows("staging/stage", table=staged, relation=view)
        return Part(NAME, staged, header, "rowid")

    return Part(NAME, view, header, load=load) if len(table) > _STREAM_ABOVE_ROWS else load()


def _readable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if getattr(column.type, "tz", None) not in (None, "UTC"):
        import pyarrow.compute as pc

        return pc.local_timestamp(column)  # A time keeps the day that it shows, as in text.
    if pa.types.is_dictionary(column.type) and column.type.value_type.num_fields:
        return pa.chunked_array([chunk.dictionary_decode() for chunk in column.chunks])
    return column.cast(pa.float32()) if column.type == pa.float16() else column


def _from_pandas(frame: Any) -> pa.Table:
    limits.check_columns(NAME, frame.shape[1])
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(named)
    elif frame.index.inferred_type == "string" and frame.index.is_unique:
        frame = frame.reset_index(names="id", allow_duplicates=True)
    elif frame.index.inferred_type == "datetime64" and "date" not in map(
        str.lower, map(str, frame)
    ):
        frame = frame.reset_index(names="date")
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    return pa.table([_from_series(frame.iloc[:, i]) for i in range(len(names))], names)


def _from_series(series: Any) -> pa.Array:
    # Arrow would turn the date in a mixed column into a number, or fail on it.
    if series.dtype != object or not series.index.size or series.dropna().map(type).nunique() < 2:
        try:
            array = pa.array(series, from_pandas=True)
            # DuckDB cannot read pandas' own types, such as the intervals of pd.cut.
            if not isinstance(getattr(array.type, "value_type", array.type), pa.ExtensionType):
                return array
        except (pa.ArrowException, OverflowError, TypeError):
            pass
    return pa.array(
        series.astype(object).map(str, na_action="ignore"), pa.string(), from_pandas=True
    )
