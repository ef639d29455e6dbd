"""What a run points out about a market's segments."""

from segmentry.selection.assess import Assessment
from segmentry.sql import Row
from segmentry.stages.markets import FittedMarket
from segmentry.stages.tables import notice


def notices_about(fitted: FittedMarket, segments: list[Row], assessment: Assessment) -> list[Row]:
    notices = [notice("assumption", found.message, found.advice) for found in assessment.findings]
    for scale in fitted.model.scaling.scales:
        if not scale.factor:
            message = f'"{scale.feature}" was ignored: it is constant, or its weight is 0.'
            notices.append(notice("note", message))
    if drifted := [str(measure) for measure in fitted.drift if measure.drifted]:
        more = f"; and {len(drifted) - 3} more" if len(drifted) > 3 else ""
        model = "previous" if fitted.is_new else "stored"
        message = f"Drift since the {model} model was fitted: {'; '.join(drifted[:3])}{more}."
        notices.append(notice("alert", message, "If that is unexpected, check the export."))
    if fitted.summary.stop_reason in ("max_iter", "time_limit"):
        limit = {"max_iter": "iteration cap", "time_limit": "time limit"}[
            fitted.summary.stop_reason
        ]
        notices.append(notice("alert", f"The fit stopped at its {limit}, before it converged."))
    for row in segments:
        stored = fitted.recalled.stored
        kept = stored.identities.get(row["segment_id"]) if stored else None
        if kept and kept.name != row["name"]:
            message = f'Segment {row["segment_id"]} is now "{row["name"]}", not "{kept.name}".'
            notices.append(
                notice("alert", message, "The old name no longer fits. segmentry rename sets one.")
            )
    return notices
