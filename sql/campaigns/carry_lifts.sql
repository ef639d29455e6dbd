-- Gives a run the lifts of the campaigns that had finished by its date and were measured before.
-- A campaign is measured once, so that its figures stay, also when exports no longer reach back to it.
insert into campaign_lifts
select campaign_lifts.* replace ($run_id as run_id)
from campaign_lifts
join campaigns using (campaign)
where first_day + days - 1 <= $as_of
qualify campaign_lifts.run_id = min(campaign_lifts.run_id) over (partition by campaign)
