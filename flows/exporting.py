"""export(): the current customers, or the model as SQL."""

from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation as Relation

from segmentry import sql
from segmentry.errors import InputError
from segmentry.flows.delivery import deliver
from segmentry.settings.config_file import as_tuple, output_folder
from segmentry.settings.run import stored_settings
from segmentry.sources.readers.postgres import is_url
from segmentry.sources.words import match_name, name_key
from segmentry.store.database import current_run_id, known_run_id, open_store, rows_of
from segmentry.store.file_export import replacing
from segmentry.store.lookup import in_segments
from segmentry.store.protection import protect_files
from segmentry.store.slipping import slipping_customers


def export(
    to: Path | str,
    *,
    segment: int | str | Sequence[int | str] = (),
    slipping: bool = False,
    run: int | None = None,
    market: str | None = None,
    table: str | None = None,
    dialect: str | None = None,
    out: Path | str | None = None,
    config: Path | str | None = None,
) -> int | None:
    """Write a run's customers, or those of some segments or of a market, and give their number.

    `to` is a .csv, .parquet or .xlsx file, or a Postgres URL. A .sql file gets the model instead,
    as an expression, and a .dbt.sql file as a dbt model that reads `table`. With `slipping`, only
    the valuable customers who are slipping are written, those with the most at risk first.
    """
    folder, target = output_folder(out, config), str(to)
    with open_store(folder) as connection:
        protect_files(target, folder)
        if target.lower().endswith(".sql") and not is_url(target):
            if slipping:
                raise InputError("--slipping lists customers, and a .sql file gets the model.")
            if known_run_id(connection, run) != current_run_id(connection):
                raise InputError("Only the current run's model can be written. Leave out --run.")
            _export_model(connection, Path(target), dialect, table)
            return None
        if dialect:
            raise InputError("--dialect applies to the model: --to model.sql or model.dbt.sql.")
        segments = [str(word) for word in as_tuple(segment)]
        rows = _customers(connection, segments, run, market, slipping)
        ((count,),) = rows.count("*").fetchall()
        deliver(
            rows, target, table=table or ("slipping_customers" if slipping else "customer_segments")
        )
    return int(count)


def _export_model(
    connection: Connection, path: Path, dialect: str | None, table: str | None
) -> None:
    from segmentry.store.models import current_scorer
    from segmentry.store.warehouse.dbt import dbt_model
    from segmentry.store.warehouse.dialects import dialect_named
    from segmentry.store.warehouse.expression import model_expression

    dialect = dialect and dialect_named(dialect)
    if path.name.lower().endswith(".dbt.sql"):
        text = dbt_model(connection, dialect or "duckdb", table)
    else:
        text = model_expression(current_scorer(connection).models, dialect)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _customers(
    connection: Connection, segments: list[str], run: int | None, market: str | None, slipping: bool
) -> Relation:
    run_id = known_run_id(connection, run)
    markets = [row["market"] for row in rows_of(connection, "runs", run_id) if row["market"]]
    if market is not None:
        if not markets:
            raise InputError(f"--market needs a run with --per, and run {run_id} had none.")
        market = match_name(market, markets, "--market", f"run {run_id}")
    if slipping:
        rows = slipping_customers(connection, run_id, market)
    elif run_id == current_run_id(connection):
        rows = connection.table("current_customers")
    else:
        rows = _earlier(connection, run_id)
    if market is not None:
        rows = rows.filter(f"market = {sql.literal(market)}")
    if not markets:
        rows = rows.project("* exclude (market)")
    return in_segments(connection, rows, segments, run_id)


def _earlier(connection: Connection, run_id: int) -> Relation:
    """Only the current run stores --keep columns, such as emails, so those are today's."""
    settings = stored_settings(
        rows_of(connection, "runs", current_run_id(connection))[0]["settings"]
    )
    wanted = {*map(name_key, settings.keep)} - {
        *map(name_key, connection.table("customer_segments").columns)
    }
    kept = [
        name for name in connection.table("current_customers").columns if name_key(name) in wanted
    ]
    return connection.sql(sql.render("store/earlier_customers", run_id=run_id, kept=kept))
