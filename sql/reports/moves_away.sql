-- One row a segment of this market in the run before: its customers who are now in another market.
select from_segment_id, sum(customers)::bigint as customers
from migrations
where run_id = $run_id and from_market = $market
group by all
order by all;
