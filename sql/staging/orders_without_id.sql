-- Gives keys to the lines that have no order id, or a placeholder for one. They go by their time.
-- With `seconds`, a row that repeats an amount so soon joins the order that it may be a copy of.
{% set lacks_id %}(not has_order_id {{ 'or order_key in (%s)' | format(placeholders | join(', ')) if placeholders }}){% endset %}
{% if seconds %}
update lines set order_key = keyed.order_key
from (
    select position, last_value(if(is_copy, null, own_key) ignore nulls) over (
        partition by customer, amount order by ordered_at, position
    ) as order_key
    from (
        select
            rowid as position, customer, amount, ordered_at,
            -- Where the other orders have one row each, so have these.
            {{ 'hash(rowid)' if format.columns.order else 'order_key' }} as own_key,
            epoch(ordered_at - lag(ordered_at) over (partition by customer, amount order by ordered_at, rowid))
                between 1e-6 and {{ seconds }} as is_copy
        from lines where reason is null and {{ lacks_id }}
    )
) as keyed
where lines.rowid = keyed.position
{% else %}
update lines set order_key = hash(ordered_at)
where {{ 'order_key in (%s)' | format(placeholders | join(', ')) if placeholders else 'false' }}
{% endif %}
