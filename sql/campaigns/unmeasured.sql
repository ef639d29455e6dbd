-- The campaigns with a hold-out that no run has measured yet.
from campaigns
where held_out > 0 and campaign not in (select campaign from campaign_lifts)
order by campaign
