-- One row a market, reason and status: its rows, its money, and how much of that was refunded in
-- how many rows.
select
    {{ 'account' if lines.carried.market else 'null' }},
    outcome::varchar,
    {{ 'status' if lines.has_status else 'null' }},
    sum(rows),
    sum(amount),
    {{ 'sum(if(outcome is null, refunded, 0))' if lines.has_refunds else 0 }},
    {{ 'sum(if(refunded <> 0, rows, 0))' if lines.has_refunds else 0 }}
from accounted
group by outcome {{ ', account' if lines.carried.market }} {{ ', status' if lines.has_status }}
