-- One row another campaign whose test this one would spoil: its days overlap, and it holds out
-- customers who are on the list.
select campaign, count(*) as customers, min(customer_id, 3) as examples
from campaign_members
join campaigns using (campaign)
where is_holdout
    and campaign != $campaign
    and first_day <= $last_day
    and first_day + days > $first_day
    and customer_id in (select customer_id from listed)
group by campaign
order by campaign
