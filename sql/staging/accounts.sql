-- One row a market, reason and status: its rows, its money, and how much of that was refunded.
select
    {{ 'account' if format.carried.market else 'null' }},
    outcome::varchar,
    {{ 'status' if format.has_status else 'null' }},
    count(*),
    sum(amount),
    {{ 'sum(if(outcome is null, refunded, 0))' if format.has_refunds else 0 }}
from accounted
group by outcome {{ ', account' if format.carried.market }} {{ ', status' if format.has_status }}
