-- One row a customer in a campaign, in the order of the draw, with what they bought in its days.
-- `roster` has each customer's orders as a list, with their days counted from 1970.
with during as (
    select customer_id, sum(amount::decimal(38, 6))::double as spent, max(amount) > 0 as has_bought
    from (select customer_id, unnest(orders, recursive := true) from roster)
    where date '1970-01-01' + day between $first_day and $last_day
    group by customer_id
)

select
    members.*,
    coalesce(during.spent, 0) as spent,
    coalesce(during.has_bought, false) as has_bought
from campaign_members as members
left join during using (customer_id)
where campaign = $campaign
order by market, segment_id, expected_spending, spending, customer_id
