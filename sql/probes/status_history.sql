-- The orders that have one sum at several times, and how many of them have another status at each.
{% from 'staging/orders' import progress %}
select count(*), count(*) filter (statuses = times)
from (
    select count(*) as times, count(distinct status) as statuses
    from (
        select customer, order_key, ordered_at, sum(amount) as total, max(status) as status
        from sample_lines where has_order_id and {{ progress(statuses) }} in (1, 2)
        group by all
    )
    group by customer, order_key
    having times > 1 and min(total) = max(total) and min(total) > 0
)
