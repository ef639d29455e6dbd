-- One row a customer in a campaign, in the order of the draw, with what they bought in its days.
select
    members.*,
    coalesce(period.spent, 0) as spent,
    coalesce(period.has_bought, false) as has_bought
from campaign_members as members
left join period_spending as period using (customer_id)
where members.campaign = $campaign
order by market, segment_id, expected_spending, spending, customer_id
