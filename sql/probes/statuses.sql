-- The statuses, the commonest first: their rows, and those of customers above and below zero.
select status, count(*), count(*) filter (reason is null and amount > 0), count(*) filter (reason is null and amount < 0)
from lines where status is not null
group by status order by count(*) desc, status
