-- A run's rows of daily_orders, in the columns of marts/daily_orders.sql.
select
    day,
    orders,
    paid_orders,
    revenue,
    coalesce(1000 * paid_orders * ln(typical_order), 0) as log_thousandths
from daily_orders
where run_id = $run_id
