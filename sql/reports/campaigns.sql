-- The latest campaigns that had been drawn by a run's date.
from campaigns
where coalesce(as_of <= $as_of::date, true)
order by first_day desc, campaign
limit $most
