-- The orders after a day, up to today, and the orders that count.
select
    count(distinct hash(key_of(customer), order_key, ordered_at::date)),
    (select count(*) from order_days)
from lines
where ordered_at::date > {{ last | literal }} and ordered_at::date <= {{ today | literal }}
    and reason is distinct from {{ Reason.FILTERED | literal }}
