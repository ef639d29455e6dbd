-- One row an order. Their numbers say where each belongs, so nothing needs sorting.
select
    order_number,
    customer_number,
    (date::date - date '1970-01-01')::integer as day,
    amount::double as amount,
    is_purchase
from orders
