"""What a run points out about a market's segments."""

from collections.abc import Mapping

from segmentry.lineage.proposals import Proposal, carried_on, rename_proposal
from segmentry.selection.assess import Assessment
from segmentry.sql import Row
from segmentry.stages.markets import FittedMarket
from segmentry.stages.tables import notice

_LIMITS = {"max_iter": "iteration cap", "time_limit": "time limit"}


def notices_about(
    fitted: FittedMarket, assessment: Assessment, proposals: list[Proposal]
) -> list[Row]:
    """Drift raises none: totals grow and seasons turn, and nobody need do anything about it."""
    notices = [notice("assumption", found.message, found.advice) for found in assessment.findings]
    for scale in fitted.model.scaling.scales:
        if not scale.factor:
            message = f'"{scale.feature}" was ignored: it is constant, or its weight is 0.'
            notices.append(notice("note", message))
    if limit := _LIMITS.get(fitted.summary.stop_reason):
        kind = "alert" if fitted.is_drawn else "note"  # Otherwise the fit was only a yardstick.
        notices.append(notice(kind, f"The fit stopped at its {limit}, before it converged."))
    return notices + [
        notice("proposal", own.message, f"Nothing has changed. To accept: {own.command}")
        for own in proposals
        if own.first_run_id == fitted.recalled.run_id
    ]


def proposals_for(fitted: FittedMarket, better_names: Mapping[int, str]) -> list[Proposal]:
    """All since the segments were drawn. A run of an earlier day makes none."""
    recalled = fitted.recalled
    if recalled.stored is None or recalled.is_backdated or recalled.planned:
        return []
    identities, earlier = recalled.stored.segments.identities, recalled.stored.proposals
    if fitted.is_drawn:
        earlier = [own for own in earlier if own.kind == "rename"]
    today = [
        rename_proposal(segment_id, identities[segment_id].name, name, recalled.invocation)
        for segment_id, name in better_names.items()
    ]
    # A redraw changes what the names would have to fit, so it comes first and alone.
    return carried_on(earlier, [fitted.proposal] if fitted.proposal else today, recalled.run_id)
