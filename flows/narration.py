"""A run's summary in sentences, for the terminal and for Prefect."""

from segmentry.profiles.wording import counted
from segmentry.reports.formats import MoneyFormat
from segmentry.settings.inheritance import as_typed
from segmentry.sql import Row
from segmentry.store.slipping import NOT_RANKED
from segmentry.store.summary import Summary, models_in


def reading(summary: Summary) -> list[str]:
    """How the source was read."""
    columns = ", ".join(f'{role} = "{name}"' for role, name in summary["columns"].items())
    kind = {"orders": "order lines", "customers": "one row a customer"}[summary["source_kind"]]
    joined = " and its joined tables" if summary["has_joins"] else ""
    lines = [f"Read {_rows(summary)} of {summary['source']}{joined} as {kind}."]
    if columns:
        lines.append(f"Columns: {columns}.")
    lines.append(f"Features: {', '.join(summary['features'])}.")
    for row in summary["statuses"]:
        # A row can be left out for several reasons, and is counted below under only one.
        size = "" if row["treatment"].startswith("left out") else f", {_rows(row)}"
        lines.append(f'Status "{row["status"]}"{_in(row)}: {row["treatment"]}{size}.')
    for row in summary["excluded"]:
        # A refund that a status stands for takes money away, and no row.
        size = [_rows(row)] if row["rows"] or row["amount"] is None else []
        size += [] if row["amount"] is None else [f"worth {row['amount']:,.2f}"]
        lines.append(f"Left out{_in(row)}: {row['reason']}, {' '.join(size)}.")
    return lines + _notices(summary, "note")


def findings(summary: Summary) -> list[str]:
    """The run, its K and what became of the model."""
    as_of = f" as of {summary['as_of']}" if summary["as_of"] else ""
    lines = [f"Run {summary['run_id']}: {counted(summary['customers'], 'customer')}{as_of}."]
    lines += inherited(summary)
    if not summary["is_new"]:
        lines.append(
            "The source has not advanced and the settings are the same, so no run was added."
        )
    if not summary["is_current"]:
        lines.append("It is earlier than the current run, which stays current.")
    problems: dict[str, list[str]] = {}
    for own in summary["markets"]:
        if own["problem"]:
            problems.setdefault(own["problem"], []).append(own["market"])
    for name, part in models_in(summary).items():
        market = "" if name is None else f"{name}: "
        lines.append(f"{market}K={part['k']} ({part['verdict']}). {part['reason']}")
        if part["model_change"] == "followed":
            lines.append(f"{market}The same segments, moved a small step. {part['refit_reason']}")
        elif part["refit_reason"]:
            lines.append(f"{market}Refitted. {part['refit_reason']}")
        elif part["model_run_id"] != summary["run_id"]:
            lines.append(f"{market}Scored with the model of run {part['model_run_id']}.")
    lines += [f"Not segmented: {', '.join(names)}. {why}" for why, names in problems.items()]
    if changes := [_change(row) for row in summary["segment_changes"]]:
        lines.append(f"Segments: {', '.join(changes)}.")
    if summary["migrations"]:
        lines.append(_movement(summary))
    return lines + proposals(summary) + _forecasts(summary)


def _forecasts(summary: Summary) -> list[str]:
    if summary["horizon"] and not summary["forecasts"]:
        return ["There is no forecast, which takes orders with dates."]
    lines = []
    currencies = {row["market"]: row["currency"] for row in summary["currencies"]}
    too_small = {part["market"] for part in summary["markets"] if part["problem"]}
    for row in summary["forecasts"]:
        if row["market"] in too_small:
            continue
        money = MoneyFormat(currencies.get(row["market"])).roughly
        line = f"Next {counted(row['horizon'], 'day')}{_in(row)}: "
        if row["trust"] == "too short":
            lines.append(f"{line}no figure is given, because {NOT_RANKED[row['trust']]}.")
            continue
        line += f"these customers are expected to spend {money(row['expected_spending'])}"
        if row["spending_low"] is not None:
            line += f" ({money(row['spending_low'], 2)} to {money(row['spending_high'], 2)})"
        if row["trust"] in NOT_RANKED:
            lines.append(f"{line}. None are ranked, because {NOT_RANKED[row['trust']]}.")
        else:
            lines.append(f"{line}, and another {money(row['revenue_at_risk'])} is at risk.")
    return lines


def inherited(summary: Summary) -> list[str]:
    if not summary["inherited"]:
        return []
    options = as_typed(summary["inherited"])
    return [f"Inherited from run {summary['inherited_from']}: {options}. --reset drops options."]


def alerts(summary: Summary) -> list[str]:
    return _notices(summary, "alert") + _notices(summary, "assumption")


def proposals(summary: Summary) -> list[str]:
    """Those that this run is the first to make."""
    return [f"Proposal: {text}" for text in _notices(summary, "proposal") if summary["is_new"]]


def _notices(summary: Summary, kind: str) -> list[str]:
    """A notice that every market has is said once."""
    markets: dict[str, list[str | None]] = {}
    for row in summary["notices"]:
        if row["kind"] == kind:
            markets.setdefault(f"{row['message']} {row['advice'] or ''}".strip(), []).append(
                row["market"]
            )
    everywhere = max(1, len(summary["markets"]))
    return [
        text if len(names) >= everywhere else f"{', '.join(map(str, names))}: {text}"
        for text, names in markets.items()
    ]


def _movement(summary: Summary) -> str:
    moves = summary["migrations"]
    by_model = sum(row["by_model"] for row in moves)
    moved = by_model + sum(row["by_behaviour"] for row in moves)
    new, gone = (
        sum(row["customers"] for row in moves if row[end] is None)
        for end in ("from_segment_id", "to_segment_id")
    )
    options = summary["changed_options"]
    why = f"because {options} changed" if options else "because of the new model"
    causes = [f"{by_model:,} {why}"] if by_model else []
    if elsewhere := sum(row["customers"] for row in moves if row["from_market"] is not None):
        causes.append(f"{elsewhere:,} in another market now")
    cause = f" ({', '.join(causes)})" if causes else ""
    lost = f", {gone:,} no longer in the source" if gone else ""
    return (
        f"Since run {summary['previous_run_id']}: {moved:,} changed segment{cause}, "
        f"{new:,} new{lost}."
    )


def _change(row: Row) -> str:
    old, new = row["from_segment_id"], row["to_segment_id"]
    phrases = {"split": f"{new} split from {old}", "merged": f"{old} merged into {new}"}
    return phrases.get(row["change"], f"{old or new} {row['change']}")


def _in(row: Row) -> str:
    return "" if row["market"] is None else f" in {row['market']}"


def _rows(row: Row | Summary) -> str:
    return counted(row["rows"], "row")
