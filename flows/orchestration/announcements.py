"""What a finished run tells Prefect: logs, artifacts, and events for automations."""

import re
from pathlib import Path

from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.events import emit_event

from segmentry.flows.narration import alerts, findings
from segmentry.store.summary import Summary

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
    folder = Path(summary["database"]).absolute().parent
    resource = {
        "prefect.resource.id": f"segmentry.output.{folder}",
        "prefect.resource.name": folder.name,
    }
    run = {"run_id": summary["run_id"], "as_of": summary["as_of"], "report": summary["report"]}
    if summary["drift"]:
        emit_event("segmentry.drift.detected", resource, payload=run | {"drift": summary["drift"]})
    reasons = [
        part["refit_reason"] for part in summary["markets"] or [summary] if part["refit_reason"]
    ]
    if reasons:
        details = {"reasons": reasons, "changes": summary["segment_changes"]}
        emit_event("segmentry.model.changed", resource, payload=run | details)


def _as_text(line: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#|!&~])", r"\\\1", line)
