"""What a release stored opens, whole, in this one."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

from segmentry.settings.run import Settings, stored_settings
from segmentry.store import schema
from segmentry.store.database import attach, connect, fetch, open_store
from segmentry.store.migrations import migrate

FOLDERS = ["monthly", "markets"]
DESCRIPTION = """
    select table_name, column_index, column_name, data_type, is_nullable, column_default, comment
    from duckdb_columns()
    where database_name = current_database() and table_name != 'current_customers'
    union all by name
    select table_name, comment from duckdb_tables() where table_name != 'current_customers'
    union all by name
    select view_name as table_name, comment, sql from duckdb_views() where not internal
    order by all
"""


def migrated_copy(folder):
    connection = attach(
        Path(shutil.copyfile(folder / "segments.duckdb", folder / "copy")), "read_write"
    )
    migrate(connection)
    return connection


def tables_of(connection):
    names = [name for (name,) in connection.execute("show tables").fetchall()]
    return {name: fetch(connection, f"from {name} order by all") for name in names}


def test_the_schema_changes_only_with_its_version():
    snapshot = runpy.run_path(Path(__file__).with_name("snapshot.py"))
    assert snapshot["new_schema"]() == snapshot["recorded_schema"](), (
        "Write a migration, and run python tests/store/snapshot.py"
    )


def test_a_migrated_database_has_exactly_the_schema_of_a_new_one(released):
    with connect() as new, migrated_copy(released / "monthly") as migrated:
        schema.create_schema(new)
        schema.replace_current_segments(new)
        assert fetch(migrated, DESCRIPTION) == fetch(new, DESCRIPTION)


@pytest.mark.parametrize("out", FOLDERS)
def test_reading_an_old_folder_gives_what_migrating_it_would(released, out):
    with open_store(released / out) as read, migrated_copy(released / out) as migrated:
        assert tables_of(read) == tables_of(migrated)
        copied = fetch(
            read, "select table_name from duckdb_tables() where database_name = 'segmentry'"
        )
    assert not {"customer_segments", "current_customers"} & {row["table_name"] for row in copied}


def test_the_options_that_an_old_run_was_given_are_told_from_its_defaults(released):
    with open_store(released / "monthly") as connection:
        first = fetch(connection, "from runs where run_id = 1")[0]
    assert json.loads(first["given_options"]) == {
        "where": "channel <> 'staff'",
        "keep": ["email"],
        "describe_by": ["country"],
        "k": 3,
    }


def test_stored_settings_that_lack_an_option_get_its_default():
    assert stored_settings('{"k": 4}') == Settings(k=4)


@pytest.mark.parametrize(
    ("out", "source", "options"),
    [
        ("monthly", "november.csv", ["--where", "channel <> 'staff'"]),
        ("markets", "november.csv", ["--per", "country"]),
        ("table", "members.csv", ["--weights", "visits=2"]),
    ],
)
def test_an_old_folder_reports_scores_exports_and_takes_a_run(
    cli, ask, released, out, source, options
):
    path = released / out / "segments.duckdb"
    written = path.read_bytes()
    with attach(path, "read_only") as connection:
        before = tables_of(connection)
    labels = {
        (row["customer_id"], row["segment_id"], row["segment_name"])
        for row in before["current_customers"]
    }

    cli("report", "--out", out)
    cli("runs", "--out", out)
    cli("export", "--to", "list.parquet", "--out", out)
    cli("score", source, "--to", "scores.parquet", "--out", out)
    for name in ("list", "scores"):
        query = f"select customer_id, segment_id, segment_name from '{name}.parquet'"
        assert set(ask(query, out)) == labels
    assert path.read_bytes() == written

    summary = cli("run", source.replace("november", "december"), *options, "--out", out, "--json")
    assert ask("select format_version from store", out) == [(schema.FORMAT_VERSION,)]
    names = {row["segment_id"]: row["name"] for row in summary["segments"]}
    for row in before["current_segments"]:
        assert row["segment_id"] in names
        assert names[row["segment_id"]] == row["name"] or not row["is_renamed"]
    with open_store(out) as connection:
        for table in before.keys() & set(schema.run_tables()):
            if before[table]:
                columns = ", ".join(f'"{c}"' for c in before[table][0] if c != "is_current")
                query = (
                    f"select {columns} from {table} where run_id < {summary['run_id']} order by all"
                )
                rows = [
                    {c: v for c, v in row.items() if c != "is_current"} for row in before[table]
                ]
                assert fetch(connection, query) == rows


def test_pruning_takes_the_rows_of_runs_and_leaves_lasting_tables(cli, ask, released):
    cli("run", "december.csv", "--keep-runs", 1, "--out", "markets")
    run_ids = " union ".join(f"select run_id from {name}" for name in schema.run_tables())
    assert (2,) not in ask(run_ids, "markets")
    assert ask("select source from source_names order by 1", "markets") == [
        ("november.csv",),
        ("october.csv",),
    ]
