"""Where today's customers stand among the stored runs."""

import json
from dataclasses import replace
from datetime import date

from duckdb import DuckDBPyConnection as Connection

from segmentry import sql
from segmentry.errors import HeldError, InputError
from segmentry.lineage.export_checks import faults_of, silence, strangers
from segmentry.lineage.history import History
from segmentry.model.markets import Market
from segmentry.settings.run import Settings
from segmentry.sources.customer_data import Customers
from segmentry.sql import Row
from segmentry.stages.tables import notice
from segmentry.store.database import fetch
from segmentry.store.differences import (
    differences,
    is_read_alike,
    old_options,
)
from segmentry.store.earlier_customers import (
    EarlierPlaces,
    earlier_places,
    previous_runs,
    seen_before,
)
from segmentry.store.fingerprint import fingerprint
from segmentry.store.models import models_in_use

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

    A run normally follows the current one. A backdated run, and each of a backfill, follows the
    latest run of an earlier day. One that only shows the current run's customers differently
    follows what that run follows, so that its movement stays in view.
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

    today, models = customers.as_of, models_in_use(connection)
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
            return replace(history, run_id=run["run_id"], is_repeat=True, models=models)

    stored = next(iter(models.values()))
    _check_same("features", stored.model.scaling.features, customers.features)
    _check_same("--per column", _words(stored.settings.per), _words(settings.per))
    places = earlier_places(connection, current["run_id"], customers)
    has_advanced = _has_advanced(customers, current, places)
    found = differences(current, customers, settings)
    history = replace(history, models=models, is_backdated=is_backdated, has_advanced=has_advanced)
    if not is_backfill:
        alerts = _check_export(connection, current, places, customers, settings)
        history = replace(history, notices=[*alerts, *found.notices])
        if found.is_restyled and not has_advanced and not is_backdated:
            previous = current["previous_run_id"]
    before = next((run for run in runs if run["run_id"] == previous), None)
    if before is None:
        return history
    if before is not current:
        places = earlier_places(connection, before["run_id"], customers)
    options = old_options(before, customers, settings)
    return replace(
        history,
        previous_run_id=before["run_id"],
        previous=previous_runs(
            connection, places, markets, customers, have_options_changed=bool(options)
        ),
        old_options=options,
    )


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


def _has_advanced(customers: Customers, current: Row, places: EarlierPlaces) -> bool:
    if customers.as_of and current["as_of"]:
        return bool(customers.as_of > current["as_of"])
    then = places.features
    return then is None or not then.equals(customers.values.select(then.column_names))


def _check_export(
    connection: Connection,
    current: Row,
    places: EarlierPlaces,
    customers: Customers,
    settings: Settings,
) -> list[Row]:
    """Hold an export that looks broken, unless it is accepted. Gives the alerts to publish with."""
    seen = seen_before(connection, places, customers)
    if settings.as_of and seen.as_of and settings.as_of < seen.as_of:  # It will not be current.
        faults = strangers(customers, seen)
    else:
        faults = faults_of(customers, seen, is_read_alike=is_read_alike(current, settings))
    if faults and not settings.accept:
        raise HeldError(
            f"Held: {customers.source} looks broken beside run {seen.run_id}, so nothing was "
            f"published. {' '.join(faults)} If the export is right, pass --accept. If run "
            f"{seen.run_id} was wrong, segmentry undo removes it. {_WAY_OUT}",
            tuple(faults),
        )
    alerts = [notice("alert", f"The export was accepted as it is. {fault}") for fault in faults]
    if quiet := silence(customers):
        alerts.append(notice("alert", quiet, "Check the export, and --as-of."))
    return alerts
