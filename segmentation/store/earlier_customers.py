"""What a stored run knew of today's customers, and of the source that it read."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.lineage.daily_orders import DailyOrders
from segmentry.lineage.export_checks import SeenBefore, repeated_share
from segmentry.lineage.history import PreviousRun
from segmentry.lineage.matching import ABSENT
from segmentry.measures.builtin import RECENCY, SPENDING, TENURE
from segmentry.model.markets import Market
from segmentry.model.model import Ids
from segmentry.settings.run import stored_settings
from segmentry.sources.customer_data import Customers
from segmentry.store.database import current_run_id, rows_of
from segmentry.store.models import models_of
from segmentry.store.set_aside import tables_set_aside


@dataclass(frozen=True)
class EarlierPlaces:
    """Where a stored run had today's customers. Arrays follow today's roster."""

    run_id: int
    segment_ids: Ids
    """ABSENT for those whom it did not have."""
    other_markets: pa.DictionaryArray | None
    """Null for those who are still in the same market. None if all are."""
    still_present: dict[str | None, int]
    """By its markets, how many of its customers are in today's source."""
    features: pa.Table | None
    """Only for a source without dated orders, and while the run's current_customers is kept."""


def earlier_places(connection: Connection, run_id: int, customers: Customers) -> EarlierPlaces:
    with _as_today(connection, customers.roster):
        query = sql.load("store/previous_segments")
        found: pa.Table = connection.sql(query, params={"run_id": run_id}).to_arrow_table()
        features = (
            None if customers.sales.days else _features(connection, run_id, customers.features)
        )
    size = len(customers.roster)
    segment_ids = np.full(size, ABSENT, dtype=np.int32)
    segment_ids[found["position"].to_numpy()] = found["segment_id"].to_numpy()
    other_markets = None
    if len(moved := found.filter(found["is_elsewhere"])):
        names = np.full(size, None)
        names[moved["position"].to_numpy()] = moved["market"].to_numpy()
        other_markets = pa.array(names, pa.string()).dictionary_encode()
    present = {own["values"]: own["counts"] for own in pc.value_counts(found["market"]).to_pylist()}
    return EarlierPlaces(run_id, segment_ids, other_markets, present, features)


def previous_runs(
    connection: Connection,
    places: EarlierPlaces,
    markets: list[Market],
    customers: Customers,
    *,
    have_options_changed: bool,
) -> dict[str | None, PreviousRun]:
    """By market. Until more is known, changed options are taken to explain every move."""
    sizes: dict[str | None, Counter[int]] = defaultdict(Counter)
    for row in rows_of(connection, "segments", places.run_id):
        sizes[row["market"]][row["segment_id"]] = row["customers"]
    others = places.other_markets
    if others is not None:
        leavers = places.segment_ids[np.asarray(others.is_valid())].tolist()
        for market, segment_id in zip(others.drop_null().to_pylist(), leavers, strict=True):
            sizes[market][segment_id] -= 1
    models = models_of(connection, places.run_id)
    today = customers.as_of
    then = rows_of(connection, "runs", places.run_id)[0]["as_of"]

    def of(market: Market) -> PreviousRun:
        segment_ids = places.segment_ids[market.rows]
        rows = np.arange(len(places.segment_ids))[market.rows]
        return PreviousRun(
            segment_ids,
            dict(sizes[market.name]),
            stored=models.get(market.name),
            other_markets=None if others is None else others.take(rows),
            days_ago=(today - then).days if today and then else None,
            has_dated_orders=customers.sales.days is not None,
            features=None if places.features is None else places.features.take(rows),
            under_old_options=segment_ids if have_options_changed else None,
        )

    return {market.name: of(market) for market in markets}


def seen_before(connection: Connection, places: EarlierPlaces, customers: Customers) -> SeenBefore:
    """`places` are those of the current run."""
    run = rows_of(connection, "runs", places.run_id)[0]
    wanted = customers.features
    if customers.sales.days is not None and run["source_kind"] == "orders":
        wanted = (SPENDING.name, RECENCY.name, TENURE.name)
    columns = [name for name in wanted if name in _columns(connection, "current_customers")]
    selected = ", ".join(map(sql.ident, dict.fromkeys(["market", *columns])))
    query = sql.load("store/stored_days")
    days: pa.Table = connection.sql(query, params={"run_id": places.run_id}).to_arrow_table()
    return SeenBefore(
        run_id=places.run_id,
        first_date=run["first_date"],
        as_of=run["as_of"],
        window_days=stored_settings(run["settings"]).window_days,
        customers=connection.sql(f"select {selected} from current_customers").to_arrow_table(),
        still_present=places.still_present,
        days=DailyOrders.of(days) if len(days) else None,
        repeated_share=repeated_share(
            *(rows_of(connection, name, places.run_id) for name in ("excluded", "totals"))
        ),
    )


def _features(connection: Connection, run_id: int, features: tuple[str, ...]) -> pa.Table | None:
    tables = tables_set_aside(connection) | {current_run_id(connection): "current_customers"}
    if run_id not in tables or not set(features) <= _columns(connection, tables[run_id]):
        return None
    query = sql.render("store/previous_features", table=tables[run_id], features=features)
    return connection.sql(query).to_arrow_table()


def _columns(connection: Connection, table: str) -> set[str]:
    """Less those that are Segmentry's own, whose names a source's column cannot take."""
    return set(connection.table(table).columns) - {"customer_id", "market", "segment_name"}


@contextmanager
def _as_today(connection: Connection, roster: pa.Table) -> Iterator[None]:
    positions = pa.array(np.arange(len(roster), dtype=np.int32))
    today = roster.select(["customer_id", "market"]).append_column("position", positions)
    connection.register("today", today)
    yield
    connection.unregister("today")
