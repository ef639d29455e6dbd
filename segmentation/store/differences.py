"""How a run is set up differently from the current one, and what to say about that."""

import json
from dataclasses import dataclass

from segmentry.settings.joins import parse_join
from segmentry.settings.run import Settings, flag, stored_settings
from segmentry.settings.scopes import Scope
from segmentry.settings.source import SourceSettings
from segmentry.sources.customer_data import Customers
from segmentry.sql import Row
from segmentry.stages.tables import notice

NO_EFFECT_ON_RESULTS = {"as_of", "force", *Settings.names_in(Scope.EXECUTION)}

# These change what a run shows, and no customer's segment.
_PRESENTATION = {"all_opinions", "keep_runs", *Settings.names_in(Scope.PRESENTATION)}
# Leaving one of these out by mistake would change the outputs with no other sign.
_EASILY_FORGOTTEN = ("where", "count_statuses", "amount_per", "keep", "describe_by", "anonymous")
# These change what is made of the orders, and not which orders there are.
_OF_MEASURES = {"window_days", "features", "measures"}
_CHECK_EXPORT = "If new orders were expected, check the export."


@dataclass(frozen=True)
class Differences:
    is_restyled: bool
    """Options for what is shown have changed, and no others."""
    notices: list[Row]


def differences(current: Row, customers: Customers, settings: Settings) -> Differences:
    """`current` is the current run's row of sql/store/lineage.sql."""
    changed = _changed(current, settings)
    notices = _other_columns(current, customers)
    if forgotten := [
        flag(name)
        for name in _EASILY_FORGOTTEN
        if name in changed and name not in {*settings.model_fields_set, *settings.reset}
    ]:
        message = f"Run {current['run_id']} had {', '.join(forgotten)}, and this run does not."
        notices.append(notice("alert", message, None))
    today, then = customers.as_of, current["as_of"]
    if today and then and settings.as_of is None:
        if today < then:
            message = f"The source ends on {today}, before the current run's date."
            undo = f"If run {current['run_id']}'s date was a mistake, segmentry undo removes it."
            notices.append(notice("alert", message, f"{_CHECK_EXPORT} {undo}"))
        elif today == then:
            message = f"The source has not advanced: it ends on {today}, as it did last run."
            # Someone who is trying other options expects no new orders.
            kind, advice = ("note", None) if changed else ("alert", _CHECK_EXPORT)
            notices.append(notice(kind, message, advice))
    # Going back to the usual --refit, after a redraw, draws nothing again.
    neutral = _PRESENTATION if settings.refit == "always" else {"refit", *_PRESENTATION}
    return Differences(bool(changed) and changed <= neutral, notices)


def is_read_alike(run: Row, settings: Settings) -> bool:
    """Whether the options give the same orders as they did in a stored run."""
    changed = _changed_readings(run, settings, Scope.DEFINITION, Scope.LAYOUT)
    return not changed - _OF_MEASURES - _only_moved(run, settings)


def old_options(run: Row, customers: Customers, settings: Settings) -> dict[str, object]:
    """A stored run's values of the options that now measure the customers differently.

    On a later day, another column or spelling is taken to describe another file.
    """
    is_same_day = customers.as_of is not None and customers.as_of == run["as_of"]
    scopes = (Scope.DEFINITION, Scope.LAYOUT) if is_same_day else (Scope.DEFINITION,)
    names = _changed_readings(run, settings, *scopes) - {"features", "per"}
    if not is_same_day:
        names -= _only_moved(run, settings)
    before = stored_settings(run["settings"]).model_dump(mode="json")
    return {name: before[name] for name in sorted(names)}


def _only_moved(run: Row, settings: Settings) -> set[str]:
    """--join, if no more than its files' paths have changed, as they do with each new export."""
    before, now = (
        sorted((join.table or "", join.key or "") for join in map(parse_join, own.join))
        for own in (stored_settings(run["settings"]), settings)
    )
    return {"join"} if before == now else set()


def _changed(run: Row, settings: Settings) -> set[str]:
    before, now = dict(stored_settings(run["settings"])), dict(settings)
    return {name for name in now if now[name] != before[name]} - NO_EFFECT_ON_RESULTS


def _changed_readings(run: Row, settings: Settings, *scopes: Scope) -> set[str]:
    """Less the options that were dropped because they did not fit the source."""
    unfit = set(SourceSettings.names_in(Scope.LAYOUT)) - {
        *settings.model_fields_set,
        *settings.reset,
    }
    return (_changed(run, settings) & set(SourceSettings.names_in(*scopes))) - unfit


def _other_columns(current: Row, customers: Customers) -> list[Row]:
    before: dict[str, str] = json.loads(current["source_columns"])
    moved = [
        f"{role} from {_named(customers.columns.get(role))}, not {_named(before.get(role))}"
        for role in before | customers.columns
        if _letters(before.get(role)) != _letters(customers.columns.get(role))
    ]
    message = f"Unlike run {current['run_id']}, this run reads {'; '.join(moved)}."
    return [notice("alert", message, "If that is wrong, name the column.")] if moved else []


def _named(column: str | None) -> str:
    return "no column" if column is None else f'"{column}"'


def _letters(column: str | None) -> str:
    return "".join(filter(str.isalnum, column or "")).casefold()
