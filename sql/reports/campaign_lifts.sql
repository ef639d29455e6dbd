-- A run's lifts: each campaign's own, then its segments'.
select * exclude (run_id)
from campaign_lifts
where run_id = $run_id
order by campaign, segment_id is not null, market, segment_id
