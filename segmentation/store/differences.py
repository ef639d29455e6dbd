"""How a run is set up differently from the current one, and what to say about that."""

import json
from dataclasses import dataclass

from segmentry.settings.run import Settings, flag, stored_settings
from segmentry.settings.scopes import Scope
from segmentry.sources.customer_data import Customers
from segmentry.sql import Row
from segmentry.stages.tables import notice

NO_EFFECT_ON_RESULTS = {"as_of", "force", *Settings.names_in(Scope.EXECUTION)}

# These change what a run shows, and no customer's segment.
_PRESENTATION = {"all_opinions", "keep_runs", *Settings.names_in(Scope.PRESENTATION)}
# Leaving one of these out by mistake would change the outputs with no other sign.
_EASILY_FORGOTTEN = ("where", "count_statuses", "amount_per", "keep", "describe_by", "anonymous")
_CHECK_EXPORT = "If new orders were expected, check the export."


@dataclass(frozen=True)
class Differences:
    is_restyled: bool
    """The same day again, with other options for what is shown and no others."""
    notices: list[Row]


def differences(current: Row, customers: Customers, settings: Settings) -> Differences:
    """`current` is the current run's row of sql/store/lineage.sql."""
    before, now = dict(stored_settings(current["settings"])), dict(settings)
    changed = {name for name in now if now[name] != before[name]}
    changed -= NO_EFFECT_ON_RESULTS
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
            notices.append(notice("alert", message, _CHECK_EXPORT))
        elif today == then:
            message = f"The source has not advanced: it ends on {today}, as it did last run."
            # Someone who is trying other options expects no new orders.
            kind, advice = ("note", None) if changed else ("alert", _CHECK_EXPORT)
            notices.append(notice(kind, message, advice))
    return Differences(
        bool(today and today == then and changed and changed <= _PRESENTATION), notices
    )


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
