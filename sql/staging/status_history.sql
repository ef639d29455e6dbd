-- Of an order's rows for each status, keeps the first, or the last if that one cancels it.
{% from 'staging/cells' import because %}
{% from 'staging/orders' import progress %}
update lines set reason = {{ because(Reason.OTHER_STATUS) }}
from (
    select customer, order_key, if(arg_max(progress, ordered_at) = 2, max(ordered_at), min(ordered_at) filter (progress = 1)) as kept_at
    from (
        select customer, order_key, ordered_at, sum(amount) as total, max(status) as status, max({{ progress(statuses) }}) as progress
        from lines where reason is null and has_order_id and {{ progress(statuses) }} in (1, 2)
        group by customer, order_key, ordered_at
    )
    group by customer, order_key
    having count(*) > 1 and min(total) = max(total) and min(total) > 0 and count(distinct status) = count(*)
) as histories
where lines.customer = histories.customer and lines.order_key = histories.order_key
    and ordered_at <> kept_at and reason is null and {{ progress(statuses) }} in (1, 2)
