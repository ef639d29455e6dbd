-- One row an order, with the customers in the roster's order. The hash only shows where the next
-- customer begins.
select
    hash(customer_id) as customer,
    (date::date - date '1970-01-01')::integer as day,
    amount::double as amount
from orders
order by customer_id, day
