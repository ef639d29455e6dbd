"""The section on change: the moves since the run before, and the sizes over all runs."""

from dataclasses import dataclass

from segmentry.reports.flow_chart import FlowChart, flow_chart
from segmentry.reports.movement import Movement, movement
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import TableRow
from segmentry.reports.trends import Trends, trends


@dataclass(frozen=True)
class ProposalRow(TableRow):
    TABLE = "proposals"
    message: str
    command: str
    first_run_id: int
    is_open: bool


@dataclass(frozen=True)
class MovementSection:
    movement: Movement | None
    flow: FlowChart | None
    trends: Trends | None
    proposals: list[ProposalRow]


def movement_section(stored: StoredRun) -> MovementSection | None:
    moved, sizes = stored.once(movement), trends(stored)
    proposals = [row for row in stored.rows(ProposalRow) if row.is_open]
    if not (moved or sizes or proposals):
        return None
    return MovementSection(moved, flow_chart(moved.moves) if moved else None, sizes, proposals)
