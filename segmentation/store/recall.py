"""Where today's customers stand among the stored runs."""

import hashlib
import json
from collections import defaultdict
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from segmentry import __version__, sql
from segmentry.errors import InputError
from segmentry.lineage.history import ABSENT, History, PreviousRun
from segmentry.model.markets import Market
from segmentry.model.model import Ids
from segmentry.settings.run import Settings
from segmentry.sources.customer_data import Customers
from segmentry.sql import Row
from segmentry.store.database import connect, fetch, rows_of
from segmentry.store.differences import NO_EFFECT_ON_RESULTS, differences
from segmentry.store.models import models_in_use, models_of

_WAY_OUT = "Pass another --out for other data, or --force to start a new lineage here."


def recall(
    connection: Connection | None,
    customers: Customers,
    markets: list[Market],
    settings: Settings,
    *,
    is_backfill: bool = False,
) -> History:
    """Refuse customers who do not belong in this store, or say what the run follows.

    A run normally follows the current one. A backdated run, each of a backfill, and one that only
    shows the current day differently, follows the latest run of an earlier day.
    """
    history = History(fingerprint=fingerprint(customers, settings))
    if connection is None:
        return history
    runs = fetch(connection, sql.load("store/lineage"))
    current = next(run for run in runs if run["is_current"])
    history = replace(
        history,
        run_id=max(run["run_id"] for run in runs) + 1,
        lineage=current["lineage"] + settings.force,
        last_segment_id=fetch(connection, "from store")[0]["last_segment_id"],
    )
    if settings.force:
        return history

    today = customers.as_of
    is_backdated = bool(today and current["as_of"] and today < current["as_of"])
    previous = _latest_before(runs, today) if is_backdated or is_backfill else current["run_id"]
    for run in runs:
        follows_same = run["previous_run_id"] == previous or not is_backfill
        if (
            run["fingerprint"] == history.fingerprint
            and (is_backdated or run is current)
            and follows_same
            # `report --anonymous` may have changed this since the fingerprint was taken.
            and json.loads(run["given_options"]).get("anonymous", False) == settings.anonymous
        ):
            return replace(history, run_id=run["run_id"], is_repeat=True)

    models = models_in_use(connection)
    stored = next(iter(models.values()))
    _check_same("features", stored.model.scaling.features, customers.features)
    _check_same("--per column", _words(stored.settings.per), _words(settings.per))
    segment_ids, shared = _segments_in(connection, current["run_id"], customers.roster)
    # On an earlier day the shop had fewer customers, so there the test runs the other way.
    on_purpose = is_backdated and (is_backfill or settings.as_of is not None)
    expected = len(customers.roster) if on_purpose else current["customers"]
    if 2 * shared < expected:
        raise InputError(
            f"Only {shared:,} of the {current['customers']:,} customers of run {current['run_id']} "
            f"are in {customers.source}, so it may be a broken export or another shop's. {_WAY_OUT}"
        )
    found = differences(current, customers, settings)
    if found.is_restyled:
        previous = _latest_before(runs, today)
    if previous not in (None, current["run_id"]):
        segment_ids, _ = _segments_in(connection, previous, customers.roster)
    return replace(
        history,
        is_backdated=is_backdated,
        notices=[] if is_backfill else found.notices,
        previous_run_id=previous,
        models=models,
        previous=_previous(connection, previous, segment_ids, markets) if previous else {},
    )


def fingerprint(customers: Customers, settings: Settings) -> str:
    """A hash of everything that a run's results depend on."""
    columns = [*customers.roster.columns, *customers.values.columns]
    everything = pa.table(columns, names=[f"column_{i}" for i in range(len(columns))])
    with connect() as connection:
        (content,) = (
            connection.from_arrow(everything).aggregate("sum(hash(*columns(*)))").fetchall()
        )
    described = [
        content,
        customers.values.column_names,
        customers.as_of,
        customers.sales.digest(),
        sorted(map(str, customers.excluded.to_pylist() + customers.totals.to_pylist())),
        settings.model_dump(exclude=NO_EFFECT_ON_RESULTS),
        # A range for K rules out a stored model only when it is given, even at its default.
        sorted(settings.model_fields_set & {"k_min", "k_max"}),
        __version__,
    ]
    return hashlib.sha256(json.dumps(described, default=str).encode()).hexdigest()[:32]


def _latest_before(runs: list[Row], day: date | None) -> int | None:
    earlier = [
        (run["as_of"], run["run_id"]) for run in runs if run["as_of"] and day and run["as_of"] < day
    ]
    return int(max(earlier)[1]) if earlier else None


def _words(name: str | None) -> tuple[str, ...]:
    return (name.casefold(),) if name else ()


def _check_same(what: str, stored: tuple[str, ...], given: tuple[str, ...]) -> None:
    if set(stored) != set(given):
        was, now = (", ".join(names) or "none" for names in (stored, given))
        raise InputError(
            f"The stored segments have other {what} ({was}) than this run ({now}). {_WAY_OUT}"
        )


def _segments_in(connection: Connection, run_id: int, roster: pa.Table) -> tuple[Ids, int]:
    """Each customer's segment in a run, if in the same market, and how many it had in any."""
    positions = pa.array(np.arange(len(roster), dtype=np.int32))
    connection.register(
        "today", roster.select(["customer_id", "market"]).append_column("position", positions)
    )
    found = connection.execute(sql.load("store/previous_segments"), {"run_id": run_id}).fetchnumpy()
    connection.unregister("today")
    segment_ids = np.full(len(roster), ABSENT, dtype=np.int32)
    segment_ids[found["position"]] = np.where(found["is_same_market"], found["segment_id"], ABSENT)
    return segment_ids, len(found["position"])


def _previous(
    connection: Connection, run_id: int, segment_ids: Ids, markets: list[Market]
) -> dict[str | None, PreviousRun]:
    sizes: dict[str | None, dict[int, int]] = defaultdict(dict)
    for row in rows_of(connection, "segments", run_id):
        sizes[row["market"]][row["segment_id"]] = row["customers"]
    models = models_of(connection, run_id)
    return {
        m.name: PreviousRun(segment_ids[m.rows], sizes[m.name], models.get(m.name)) for m in markets
    }
