-- The fields of `status_signs.EarlierSales`.
{% from 'staging/orders' import status_in %}
with marked as (
    select customer, order_key, ordered_at, amount, {{ status_in(suspects) }} and amount {{ '<' if are_negative else '>' }} 0 as is_suspect
    from lines where reason is null
),

own as materialized (
    from marked where (is_suspect or amount > 0) and customer in (select customer from marked where is_suspect)
),

orders as materialized (
    select customer, order_key, is_suspect, min(ordered_at) as ordered_at, abs(sum(amount)) as amount
    from own group by customer, order_key, is_suspect, own.ordered_at::date
),

suspects as (
    from orders
    {% if are_negative %}
    anti join (from orders where not is_suspect) using (customer, order_key)
    {% endif %}
    where orders.is_suspect
),

sales as (
    select customer, order_key, ordered_at, amount from orders where not is_suspect
    union all
    select customer, order_key, ordered_at, amount from own where not is_suspect
),

by_amount as (select customer, amount, min(ordered_at) as same_amount_at from sales group by all),

by_order as (select customer, order_key, min(ordered_at) as same_order_at from sales group by all),

customers as (
    select
        customer,
        coalesce(min(ordered_at) filter (is_suspect) < min(ordered_at) filter (not is_suspect), true) as starts_suspect,
        avg(is_suspect::integer) as chance
    from orders semi join suspects using (customer)
    group by customer
)

select
    count(*),
    (select count(*) filter (starts_suspect) from customers),
    (select coalesce(round(sum(chance), 6), 0) from customers),
    count(*) filter (least(same_amount_at, same_order_at) <= ordered_at),
    count(*) filter (same_order_at = ordered_at)
from suspects left join by_amount using (customer, amount) left join by_order using (customer, order_key)
