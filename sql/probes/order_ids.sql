-- The fields of `order_ids._OrderIds`.
with uses as (
    select order_key, min(ordered_at)::date as first_day, max(ordered_at)::date as last_day, min(amount) < max(amount) as has_lines
    from sample_lines where has_order_id
    group by order_key, customer
),

ids as (
    select order_key, count(*) as customers, min(first_day) < max(last_day) as has_days, bool_or(has_lines) as has_lines
    from uses group by order_key
)

select
    count(*),
    count(*) filter (customers > 1 and has_days),
    count(*) filter (customers = 1),
    count(*) filter (customers = 1 and has_lines),
    list(order_key order by order_key) filter (customers >= {{ customers }} and has_days),
    (select count(*) from lines where reason is null and not has_order_id)
from ids
