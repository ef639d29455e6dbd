"""Records today's schema in tests/store/formats/N/, one file a table or view.

    python tests/store/snapshot.py

A format that has been released is fixed, so this refuses to record it again.
"""

import shutil
from pathlib import Path

from segmentry.store.database import connect
from segmentry.store.schema import FORMAT_VERSION, create_schema

FOLDER = Path(__file__).parent / "formats" / str(FORMAT_VERSION)
COLUMNS = """
    select table_name, string_agg(
        concat_ws(' ', column_name, lower(data_type), if(is_nullable, null, 'not null'),
            'default ' || column_default) || chr(10),
        '' order by column_index
    )
    from duckdb_columns() where not internal group by all
"""


def new_schema():
    """The columns of each table and view of a new database, as text."""
    with connect() as connection:
        create_schema(connection)
        return dict(connection.execute(COLUMNS).fetchall())


def recorded_schema():
    return {path.stem: path.read_text() for path in FOLDER.glob("*.txt")}


if __name__ == "__main__":
    if Path(__file__).parents[1].joinpath(f"released/format-{FORMAT_VERSION}.tar.xz").exists():
        raise SystemExit(
            f"Format {FORMAT_VERSION} is released. Raise FORMAT_VERSION in store/schema.py, and "
            f"write sql/migrations/{FORMAT_VERSION + 1}/."
        )
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    for name, columns in new_schema().items():
        (FOLDER / f"{name}.txt").write_text(columns)
