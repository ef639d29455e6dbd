"""The campaigns that are running, and what the finished ones did."""

from dataclasses import dataclass

from segmentry import sql
from segmentry.campaigns.campaign import Campaign
from segmentry.campaigns.lifts import Lift
from segmentry.profiles.wording import counted, number
from segmentry.reports.campaign_words import lift_sentence, points, with_interval
from segmentry.reports.charts import Chart, laned
from segmentry.reports.formats import MoneyFormat
from segmentry.reports.palette import GREY, INK, Key
from segmentry.reports.scales import Scale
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
    chart: Chart | None = None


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
        chart = _chart(stored, shown, money) if rows else None
        return ShownCampaign(campaign, "Finished", lift_sentence(campaign, lifts[0]), rows, chart)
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


def _chart(stored: StoredRun, lifts: list[Lift], money: MoneyFormat) -> Chart:
    """A dot for each lift that has figures, on a line that spans its interval."""
    colours = {id_: key.colour for id_, key in stored.keys.items()} | {None: INK}
    lanes = [
        (Key("", _label(own), colours.get(own.segment_id, GREY)), own.low, own.lift, own.high)
        for own in lifts
        if own.low is not None and own.lift is not None and own.high is not None
    ]
    ends = [0.0, *(end for _, low, _, high in lanes for end in (low, high))]
    title = "Extra spending a customer contacted, with its 95% interval"
    scale = Scale.around(ends, title, lambda value: money.marked(number(value)))
    chart = laned("Lift", scale, [key for key, *_ in lanes], title)
    chart.upright(0, "guide")
    for lane, (key, low, value, high) in enumerate(lanes):
        chart.line([low, high], [-lane - 0.6] * 2, colour=key.colour)
        chart.dots([value], [-lane - 0.6], "dot large", key.colour)
    return chart


def _label(lift: Lift) -> str:
    return ", ".join(filter(None, [lift.segment_name, lift.market])) or "All"


def _shown_lift(lift: Lift, money: MoneyFormat) -> ShownLift:
    return ShownLift(
        label=_label(lift),
        contacted=lift.contacted,
        held_out=lift.held_out,
        spending=with_interval(lift.lift, lift.low, lift.high, money.change),
        buyers=with_interval(lift.buyer_lift, lift.buyer_low, lift.buyer_high, points),
    )
