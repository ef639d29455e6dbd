"""From the customers that a campaign may reach to the campaign and its two groups."""

from datetime import date

import pyarrow as pa

from segmentry.campaigns.campaign import Campaign
from segmentry.campaigns.holdout import draw_holdout, generator_for, segment_sizes
from segmentry.campaigns.options import CampaignOptions
from segmentry.campaigns.power import detectable_lift
from segmentry.errors import InputError
from segmentry.sources.words import listed


def draw_campaign(
    options: CampaignOptions, candidates: pa.Table, currency: str | None, as_of: date | None
) -> tuple[Campaign, pa.Table]:
    """The campaign and its rows of `campaign_members`, from sql/campaigns/candidates.sql."""
    random = generator_for(options.name)
    is_holdout = draw_holdout(segment_sizes(candidates), options.holdout, random)
    held_out, total = int(is_holdout.sum()), len(candidates)
    if held_out == total or (options.holdout and not held_out):
        raise InputError(
            f"--holdout {options.holdout:g} of {total:,} leaves one of the groups empty. Choose "
            "more customers or another share, or --holdout 0 for a list with no test."
        )
    expected, order_values = (
        candidates[n].to_numpy() for n in ("expected_spending", "order_value")
    )
    is_known = bool(expected.any())
    names = candidates["segment_name"].unique().to_pylist()
    audience = listed(names, 4, quote="") if options.segment else "All segments"
    campaign = Campaign(
        campaign=options.name,
        first_day=options.date,
        days=options.days,
        audience=audience,
        segments=options.segments,
        condition=options.where,
        holdout_share=options.holdout,
        contacted=total - held_out,
        held_out=held_out,
        detectable_lift=(
            detectable_lift(expected, order_values, held_out) if is_known and held_out else None
        ),
        expected_spending=float(expected.mean()) if is_known else None,
        currency=currency,
        as_of=as_of,
    )
    members = candidates.drop_columns("order_value").append_column("is_holdout", [is_holdout])
    return campaign, members
