-- One row a month's new customers at an age, in months, at which they bought or were refunded.
with months as materialized (
    select
        customer_id,
        market,
        date_trunc('month', date::date)::date as month,
        bool_or(is_purchase) as has_bought,
        sum(amount) as revenue
    from orders
    group by all
),

first_months as (
    select customer_id, min(month) as cohort from months where has_bought group by customer_id
),

by_month as (
    select market, cohort, month, count(*) filter (has_bought) as buyers, sum(revenue) as revenue
    from months
    join first_months using (customer_id)
    group by all
)

select
    market,
    cohort,
    -- Money from before the first purchase, such as a sale that was later refunded, is of age 0.
    greatest(date_diff('month', cohort, month), 0) as age,
    sum(buyers)::bigint as buyers,
    sum(revenue) as revenue
from by_month
group by all;
