"""lift(): whether a campaign worked."""

from pathlib import Path
from typing import TypedDict

from duckdb import DuckDBPyConnection as Connection

from segmentry.campaigns.campaign import Campaign
from segmentry.campaigns.lifts import Lift
from segmentry.errors import InputError
from segmentry.flows.rereading import for_orders, read_inheriting
from segmentry.reports.campaign_words import lift_sentence, too_early
from segmentry.settings.job import Job, resolve_job
from segmentry.sources.customer_data import Customers
from segmentry.sources.dated_amounts import ORDERS
from segmentry.sources.reading import open_source
from segmentry.sources.words import listed
from segmentry.store.campaigns import find_campaign, lifts_of, stored_campaigns
from segmentry.store.database import fetch, open_store
from segmentry.store.handing_down import inheritance_of


class LiftFigures(TypedDict):
    """Lifts are None when it is too early, or the groups are too small for an interval."""

    contacted: int
    held_out: int
    lift: float | None
    """Extra spending for each customer contacted. `low` to `high` is its 95% interval."""
    low: float | None
    high: float | None
    total_lift: float | None
    """The same for all who were contacted together."""
    total_low: float | None
    total_high: float | None
    buyer_share: float | None
    """The share of the contacted who bought."""
    buyer_lift: float | None
    """How much larger that share is than it would have been."""
    buyer_low: float | None
    buyer_high: float | None


class SegmentLift(LiftFigures):
    market: str | None
    segment_id: int | None
    segment_name: str | None


class LiftSummary(LiftFigures):
    """What `segmentry lift --json` prints."""

    campaign: str
    first_day: str
    last_day: str
    currency: str | None
    verdict: str
    sentence: str
    segments: list[SegmentLift]


def lift(
    name: str,
    source: object = None,
    *,
    out: Path | str | None = None,
    config: Path | str | None = None,
    **options: object,
) -> LiftSummary:
    """Compare a campaign's two groups on the orders of its days. Nothing is written.

    The source is read as the current run read its own. The keywords are the options of `score`.
    """
    return lift_job(name, resolve_job(source, out, config, options))


def lift_job(name: str, job: Job) -> LiftSummary:
    with open_store(job.folder) as connection:
        campaign = _tested_campaign(connection, name)
        stored = for_orders(inheritance_of(connection))
        customers = read_inheriting(job, stored, _read_orders).found
        if not campaign.is_over(customers.as_of):
            return _summary(campaign, "too early", too_early(campaign, customers.as_of), [])
        _refuse_other_orders(connection, campaign, customers)
        lifts = lifts_of(connection, campaign, customers)
    return _summary(campaign, lifts[0].verdict, lift_sentence(campaign, lifts[0]), lifts)


def _tested_campaign(connection: Connection, name: str) -> Campaign:
    campaign = find_campaign(connection, name)
    if campaign is None:
        names = [stored.campaign for stored in stored_campaigns(connection)]
        hint = f"There are: {listed(names, 20)}." if names else "segmentry campaign makes one."
        raise InputError(f'There is no campaign "{name}". {hint}')
    if not campaign.held_out:
        raise InputError(f'"{campaign.campaign}" held nobody out, so it has no lift to measure.')
    return campaign


def _read_orders(job: Job) -> Customers:
    with open_source(list(job.sources), job.settings) as source:
        customers = source.customers(with_orders=True)
    if ORDERS not in customers.roster.column_names:
        raise InputError(f"A lift needs orders with dates, and {source.name} has none.")
    return customers


def _refuse_other_orders(connection: Connection, campaign: Campaign, customers: Customers) -> None:
    """Orders that miss the campaign's days or its customers would pass for a campaign in vain."""
    if not campaign.starts_within(customers.first_date):
        raise InputError(
            f'{customers.source} starts on {customers.first_date}, and "{campaign.campaign}" on '
            f"{campaign.first_day}. Name the orders of all of its days."
        )
    connection.register("seen", customers.roster.select(["customer_id"]))
    if not fetch(connection, "from current_customers semi join seen using (customer_id) limit 1"):
        raise InputError(
            f"{customers.source} has none of this folder's customers. Check --customer and --out."
        )


def _summary(campaign: Campaign, verdict: str, sentence: str, lifts: list[Lift]) -> LiftSummary:
    name, sizes = campaign.campaign, (campaign.contacted, campaign.held_out)
    whole, *segments = lifts or [Lift(None, name, None, None, *sizes, None, None)]
    return {
        "campaign": name,
        "first_day": campaign.first_day.isoformat(),
        "last_day": campaign.last_day.isoformat(),
        "currency": campaign.currency,
        "verdict": verdict,
        "sentence": sentence,
        **_figures(whole),
        "segments": [
            {
                "market": own.market,
                "segment_id": own.segment_id,
                "segment_name": own.segment_name,
                **_figures(own),
            }
            for own in segments
        ],
    }


def _figures(found: Lift) -> LiftFigures:
    def in_all(each: float | None) -> float | None:
        return None if each is None else round(each * found.contacted, 2)

    return {
        "contacted": found.contacted,
        "held_out": found.held_out,
        "lift": found.lift,
        "low": found.low,
        "high": found.high,
        "total_lift": in_all(found.lift),
        "total_low": in_all(found.low),
        "total_high": in_all(found.high),
        "buyer_share": found.buyer_share,
        "buyer_lift": found.buyer_lift,
        "buyer_low": found.buyer_low,
        "buyer_high": found.buyer_high,
    }
