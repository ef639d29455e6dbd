-- One row a reason and day: its rows, the position of the first, and the sum and the largest of
-- their amounts, whatever the sign.
select reason::varchar, ordered_at::date, count(*), min(rowid), coalesce(sum(abs(amount)::double), 0), coalesce(max(abs(amount)), 0)
from lines
group by all
