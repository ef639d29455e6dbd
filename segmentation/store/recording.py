"""Writing a run into a database."""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection as Connection

from segmentry import __version__, sql
from segmentry.lineage.daily_orders import DailyOrders
from segmentry.lineage.history import History
from segmentry.measures.builtin import is_costly
from segmentry.profiles.wording import listed
from segmentry.settings.run import Settings, flag
from segmentry.sources.customer_data import Customers
from segmentry.sources.row_groups import in_row_groups
from segmentry.sql import Row
from segmentry.stages.markets import DescribedMarket
from segmentry.stages.tables import Tables, notice
from segmentry.store import schema
from segmentry.store.campaigns import record_lifts
from segmentry.store.database import fetch
from segmentry.store.models import current_scorer
from segmentry.store.scoring_sql import macro_definition, output_names
from segmentry.store.set_aside import drop_surplus, set_aside

OWN_COLUMNS = ("spending", "distance", "confidence", "is_outlier", "reason")


@dataclass(frozen=True)
class Run:
    """A finished run, ready to be stored."""

    customers: Customers
    settings: Settings
    history: History
    markets: list[DescribedMarket]


def record_run(connection: Connection, run: Run) -> None:
    history, customers = run.history, run.customers
    if not history.is_backdated:
        for row in fetch(connection, "select distinct run_id from runs where is_current"):
            set_aside(connection, row["run_id"])
        connection.execute("update runs set is_current = false where is_current")
    tables: dict[str, list[pa.Table]] = {
        "totals": [customers.totals],
        "excluded": [customers.excluded],
        "excluded_examples": [customers.excluded_examples],
        "statuses": [customers.statuses],
    }
    if customers.sales.days:
        tables["daily_orders"] = [DailyOrders.of(customers.sales.days).stored_rows()]
    notices = [*(notice("note", note) for note in customers.notes), *history.notices]
    for described in run.markets:
        own: Tables = described.tables | {
            "runs": [_run_row(run, described)],
            "customer_segments": described.members,
            "notices": [*notices, *described.tables.get("notices", [])],
        }
        for name, rows in own.items():
            if len(rows):
                table = pa.Table.from_pylist(rows) if isinstance(rows, list) else rows
                tables.setdefault(name, []).append(_in_market(table, described.market.name))
    for name, parts in tables.items():
        connection.register("arriving", _joined(parts))
        insert = f"insert into {name} by name select $run_id as run_id, * from arriving"
        connection.execute(insert, {"run_id": history.run_id})
    connection.unregister("arriving")
    record_lifts(connection, history.run_id, customers)
    connection.execute(
        "update store set last_segment_id = "
        "greatest(last_segment_id, (select max(segment_id) from segments))"
    )
    if not history.is_backdated:
        _replace_current(connection, run)


def prune_runs(connection: Connection, keep: int) -> set[int]:
    """Delete the expired runs, and give the ids of the others."""
    expired = [
        row["run_id"] for row in fetch(connection, sql.render("store/expired_runs"), {"keep": keep})
    ]
    if expired:
        delete_runs(connection, expired)
        drop_surplus(connection)
    return {row["run_id"] for row in fetch(connection, "select run_id from runs")}


def delete_runs(connection: Connection, run_ids: list[int]) -> None:
    for table in schema.run_tables():
        connection.execute(f"delete from {table} where run_id in $ids", {"ids": run_ids})


def _joined(parts: list[pa.Table]) -> pa.Table:
    return in_row_groups(pa.concat_tables(parts, promote_options="permissive"))


def _in_market(table: pa.Table, market: str | None) -> pa.Table:
    return table.append_column("market", _text(np.zeros(len(table), dtype=np.int8), [market]))


def _text(codes: np.typing.NDArray[np.integer], words: list[str | None]) -> pa.Array:
    """A text column that costs a small integer a row."""
    if words == [None]:
        return pa.nulls(len(codes))
    return pa.DictionaryArray.from_arrays(codes, pa.array(words, pa.string()))


def _run_row(run: Run, described: DescribedMarket) -> Row:
    history, customers, members = run.history, run.customers, described.members
    options = [flag(name) for name in history.old_options]
    fit: Row = {}
    if described.summary:
        fit = asdict(described.summary) | {
            "outliers": pc.sum(members["is_outlier"]).as_py(),
            "model_run_id": described.kept_model_run_id or history.run_id,
        }
    return fit | {
        "as_of": customers.as_of,
        "customers": len(members),
        "clustered": members["reason"].null_count,
        "problem": described.problem,
        "is_current": not history.is_backdated,
        "previous_run_id": history.previous_run_id,
        "lineage": history.lineage,
        "source": customers.source,
        "source_kind": customers.rows,
        "source_columns": json.dumps(customers.columns),
        "first_date": customers.first_date,
        "settings": run.settings.model_dump_json(),
        "given_options": json.dumps(run.settings.given()),
        "changed_options": listed(options) if options else None,
        "fingerprint": history.fingerprint,
        "version": __version__,
        "created_at": datetime.now(UTC).replace(tzinfo=None),
    }


def _replace_current(connection: Connection, run: Run) -> None:
    customers = run.customers
    is_orders = customers.rows == "orders"
    measures = {name: meaning for meaning, name in customers.meanings.items() if is_orders}
    # A costly measure may be known for a sample only, unless it is a feature.
    complete = [name for name, own in measures.items() if not is_costly(own)]
    shown = list(
        dict.fromkeys([*customers.features, *complete, *customers.kept, *customers.described_by])
    )
    parts = []
    for described in run.markets:
        names = {row["segment_id"]: row["name"] for row in described.tables["segments"]}
        codes = np.searchsorted(sorted(names), described.members["segment_id"]).astype(np.int8)
        part = _in_market(described.members, described.market.name).append_column(
            "segment_name", _text(codes, [names[i] for i in sorted(names)])
        )
        for i, name in enumerate(shown):
            part = part.append_column(f"column_{i}", described.market.values[name])
        for column in described.columns:
            part = part.append_column(column.name, column.values)
        parts.append(part)
    source_columns = output_names(shown)
    added = {column.name: column.about for own in run.markets for column in own.columns}
    taken = {name.lower() for name in source_columns}
    own_columns = [name for name in OWN_COLUMNS if name not in taken]
    added = {name: about for name, about in added.items() if name not in taken}
    connection.register("members", _joined(parts))
    connection.execute(
        sql.render(
            "store/current_customers",
            source_columns=source_columns,
            own_columns=[*own_columns, *added],
        )
    )
    connection.unregister("members")
    schema.replace_current_segments(connection)
    connection.execute(macro_definition(current_scorer(connection).models))
    meanings = dict(zip(source_columns, map(measures.get, shown), strict=True))
    connection.execute(schema.current_comments(meanings, own_columns))
    for name, about in added.items():
        target = f"current_customers.{sql.ident(name)}"
        connection.execute(f"comment on column {target} is {sql.literal(about)}")
