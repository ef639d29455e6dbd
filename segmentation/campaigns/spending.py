"""What customers spent during campaigns."""

from collections.abc import Sequence

import pyarrow as pa

from segmentry.campaigns.campaign import Campaign
from segmentry.sources.orders.history import OrderHistory


def spending_during(history: OrderHistory, campaign: Campaign) -> pa.Table:
    days = {"first_day": campaign.first_day, "last_day": campaign.last_day}
    return history.query("marts/campaign_spending", days)


def spending_of_finished(
    history: OrderHistory, campaigns: Sequence[Campaign]
) -> dict[str, pa.Table]:
    """By name, for each campaign all of whose days the orders cover."""
    return {
        campaign.campaign: spending_during(history, campaign)
        for campaign in campaigns
        if campaign.is_over(history.as_of) and campaign.starts_within(history.first_date)
    }
