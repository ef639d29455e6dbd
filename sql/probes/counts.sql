-- One row a reason and day: its rows, the position of the first, and their money whatever its sign.
select reason::varchar, ordered_at::date, count(*), min(rowid), coalesce(sum(abs(amount)::double), 0)
from lines
group by all
