"""What a finished run tells Prefect: logs, artifacts, and events for automations."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.events import emit_event

from segmentry.errors import HeldError
from segmentry.flows.narration import alerts, findings
from segmentry.store.summary import Summary, models_in

_SHOWN = (
    "market",
    "segment_id",
    "name",
    "customers",
    "customer_share",
    "revenue_share",
    "stability",
)


def announce(summary: Summary) -> None:
    log = get_run_logger()
    for line in findings(summary):
        log.info("%s", line)
    for line in alerts(summary):
        log.warning("%s", line)

    lines = [*findings(summary), *alerts(summary), f"Report: {summary['report']}"]
    create_markdown_artifact("\n\n".join(map(_as_text, lines)), key="segmentry-summary")
    table = [{name: row[name] for name in _SHOWN} for row in summary["segments"]]
    create_table_artifact(table, key="segmentry-segments")

    if not summary["is_new"] or not summary["is_current"]:
        return
    resource = _resource(Path(summary["database"]).parent)
    run = {"run_id": summary["run_id"], "as_of": summary["as_of"], "report": summary["report"]}
    if summary["drift"]:
        emit_event("segmentry.drift.detected", resource, payload=run | {"drift": summary["drift"]})
    if said := _messages(summary, "alert"):
        emit_event("segmentry.alert.raised", resource, payload=run | {"alerts": said})
    if said := _messages(summary, "proposal"):
        emit_event("segmentry.change.proposed", resource, payload=run | {"proposals": said})
    reasons = [part["refit_reason"] for part in models_in(summary).values() if part["refit_reason"]]
    if reasons:
        details = {"reasons": reasons, "changes": summary["segment_changes"]}
        emit_event("segmentry.model.changed", resource, payload=run | details)


@contextmanager
def announcing_a_hold(out: Path) -> Iterator[None]:
    try:
        yield
    except HeldError as held:
        payload = {"message": str(held), "findings": list(held.findings)}
        emit_event("segmentry.run.held", _resource(out), payload=payload)
        raise


def _resource(out: Path) -> dict[str, str]:
    folder = out.absolute()
    return {
        "prefect.resource.id": f"segmentry.output.{folder}",
        "prefect.resource.name": folder.name,
    }


def _messages(summary: Summary, kind: str) -> list[str]:
    rows = (row for row in summary["notices"] if row["kind"] == kind)
    return list(dict.fromkeys(f"{row['message']} {row['advice'] or ''}".strip() for row in rows))


def _as_text(line: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#|!&~])", r"\\\1", line)
