"""The report of one market in one run: a single HTML file that needs nothing else."""

from collections.abc import Callable
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from segmentry.reports.breakdowns import breakdowns
from segmentry.reports.campaigns import campaigns_section
from segmentry.reports.choice import choice_section
from segmentry.reports.cohorts import cohorts_section
from segmentry.reports.diagnostics import diagnostics_section
from segmentry.reports.mix import mixes
from segmentry.reports.movement_section import movement_section
from segmentry.reports.outlook import outlook
from segmentry.reports.overview import first_screen, segments_section
from segmentry.reports.places import PagePlace
from segmentry.reports.profiles import profiles_section
from segmentry.reports.reference import reference_section
from segmentry.reports.rendering import render
from segmentry.reports.stored import StoredRun
from segmentry.reports.tables import Tables


@dataclass(frozen=True)
class Section:
    id: str
    """Its anchor, and the name of its template."""
    menu: str
    build: Callable[[StoredRun], object]
    """Makes what the template gets as `view`. With None or an empty list it is left out."""
    is_folded: bool = False


SECTIONS = (
    # What a marketer acts on.
    Section("segments", "Segments", segments_section),
    Section("outlook", "Outlook", outlook),
    Section("campaigns", "Campaigns", campaigns_section),
    Section("mix", "What they buy", mixes),
    # What explains it.
    Section("movement", "Movement", movement_section, is_folded=True),
    Section("cohorts", "Cohorts", cohorts_section, is_folded=True),
    Section("profiles", "Profiles", profiles_section, is_folded=True),
    Section("breakdowns", "Breakdowns", breakdowns, is_folded=True),
    # What an analyst checks.
    Section("choice", "Why this K", choice_section, is_folded=True),
    Section("diagnostics", "Diagnostics", diagnostics_section, is_folded=True),
    Section("reference", "Reference", reference_section, is_folded=True),
)


def render_report(
    connection: DuckDBPyConnection,
    run_id: int,
    *,
    market: str | None = None,
    anonymous: bool = False,
    place: PagePlace | None = None,
) -> str:
    """The page, from the database alone. A run that was made anonymous is always shown so."""
    stored = StoredRun(Tables(connection, run_id, market), anonymous=anonymous)
    return render(
        "report.html",
        stored=stored,
        run=stored.run,
        run_id=run_id,
        market=market,
        place=place or PagePlace(),
        money=stored.money,
        first=first_screen(stored),
        sections=[(own, view) for own in SECTIONS if (view := stored.once(own.build))],
    )
