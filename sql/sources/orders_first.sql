-- One row a customer, from order lines.
with orders as (
    select customer_id, sum(amount) as total, min(ordered_at) as ordered_at
    from lines where reason is null group by customer_id, order_id
), measured as (
    select
        customer_id,
        sum(total)::double as spending,
        count(*) filter (total > 0)::double as frequency,
        ($as_of::date - max(ordered_at::date) filter (total > 0))::double as recency,
        ($as_of::date - min(ordered_at::date) filter (total > 0))::double as tenure
    from orders group by customer_id
)
select
    *,
    spending / nullif(frequency, 0) as order_value,
    case when frequency = 0 then 'no purchase' when spending <= 0 then 'no net spending' end as reason
from measured
