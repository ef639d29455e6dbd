-- One row a market on a day. Cancelled orders count, so that late cancellations change little.
-- Every column adds up exactly, over markets and over the shares of a cluster.
select
    market,
    date::date as day,
    count(*) filter (amount >= 0) as orders,
    count(*) filter (amount > 0) as paid_orders,
    sum(amount) as revenue,
    sum(if(amount > 0, round(1000 * ln(amount::double))::bigint, 0))::bigint as log_thousandths
from orders
group by all
order by all
