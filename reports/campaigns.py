"""The campaigns that are running, and what the finished ones did."""

from dataclasses import dataclass

from segmentry import sql
from segmentry.campaigns.campaign import Campaign
from segmentry.campaigns.lifts import Lift
from segmentry.profiles.wording import counted
from segmentry.reports.campaign_words import lift_sentence, points, with_interval
from segmentry.reports.formats import MoneyFormat
from segmentry.reports.stored import StoredRun
from segmentry.store.database import fetch

_MOST_SHOWN = 24


@dataclass(frozen=True)
class ShownLift:
    label: str
    contacted: int
    held_out: int
    spending: str
    buyers: str


@dataclass(frozen=True)
class ShownCampaign:
    campaign: Campaign
    state: str
    sentence: str
    lifts: list[ShownLift]
    """The whole campaign's, then its segments' if it has several."""


def campaigns_section(stored: StoredRun) -> list[ShownCampaign]:
    """The latest first, of those drawn by the run's date."""
    connection, as_of = stored.tables.connection, stored.run.as_of
    drawn = fetch(connection, sql.load("reports/campaigns"), {"as_of": as_of, "most": _MOST_SHOWN})
    rows = fetch(connection, sql.load("reports/campaign_lifts"), {"run_id": stored.tables.run_id})
    lifts = [Lift(**row) for row in rows]
    return [
        _shown(stored, campaign, [lift for lift in lifts if lift.campaign == campaign.campaign])
        for campaign in (Campaign(**row) for row in drawn)
    ]


def _shown(stored: StoredRun, campaign: Campaign, lifts: list[Lift]) -> ShownCampaign:
    as_of, money = stored.run.as_of, MoneyFormat(campaign.currency)
    if lifts:
        shown = lifts if len(lifts) > 2 else lifts[:1]
        rows = [_shown_lift(lift, money) for lift in shown if lifts[0].lift is not None]
        return ShownCampaign(campaign, "Finished", lift_sentence(campaign, lifts[0]), rows)
    if not campaign.held_out:
        sentence = "Nobody was held out, so its lift cannot be measured."
    elif as_of is None or campaign.is_over(as_of):
        sentence = "This run has no orders of all its days. segmentry lift measures it on others."
    else:
        left = min((campaign.last_day - as_of).days, campaign.days)
        sentence = f"It is too early to judge: {counted(left, 'day')} of orders to come."
    return ShownCampaign(
        campaign, "Finished" if campaign.is_over(as_of) else "Running", sentence, []
    )


def _shown_lift(lift: Lift, money: MoneyFormat) -> ShownLift:
    return ShownLift(
        label=", ".join(filter(None, [lift.segment_name, lift.market])) or "All",
        contacted=lift.contacted,
        held_out=lift.held_out,
        spending=with_interval(lift.lift, lift.low, lift.high, money.change),
        buyers=with_interval(lift.buyer_lift, lift.buyer_low, lift.buyer_high, points),
    )
