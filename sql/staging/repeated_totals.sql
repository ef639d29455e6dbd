-- Leaves out each line that repeats its order's total, and gives it the time of the one that counts.
{% from 'staging/cells' import because %}
{% from 'staging/orders' import progress %}
{% if format.columns.refunded %}
-- Refunds that differ from line to line are the lines' own, so each line gets their sum.
update lines set refunded = of_order
from (
    select position, sum(refunded) over whole as of_order
    from wide_lines where reason is null and order_key in (select order_key from lines where refunded <> 0)
    window whole as (partition by customer, order_key, ordered_at::date, hash(amount, {{ payment }}, {{ progress(statuses) }}))
    qualify min(refunded) over whole <> max(refunded) over whole
) as summed
where lines.rowid = position;
{% endif %}

update lines set reason = {{ because(Reason.REPEATED_TOTAL) }}, ordered_at = counted_at
from (
    select position, is_repeat, max(if(is_repeat, null, ordered_at)) over earlier as counted_at
    from (
        select
            position, ordered_at,
            hash(key_of(customer), order_key, amount, {{ payment }}, {{ progress(statuses) }}) as total,
            {{ 'refunded' if format.has_refunds else 0 }} as refund,
            coalesce(ordered_at::date - (lag(ordered_at) over earlier)::date < {{ days or 99999 }}, false) as is_repeat
        from wide_lines where reason is null
        window earlier as (partition by total order by ordered_at, refund desc, position)
    )
    window earlier as (partition by total order by ordered_at, refund desc, position)
) as judged
where lines.rowid = position and is_repeat
