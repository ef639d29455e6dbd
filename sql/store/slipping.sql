-- One row a valuable customer who is slipping, the most money first. forecast/slipping.py has the
-- rule. Markets that cannot be ranked have none.
select
    customers.* replace (
        round(customers.buy_probability, 2) as buy_probability,
        round(customers.expected_orders, 2) as expected_orders,
        round(customers.expected_spending, 2) as expected_spending,
        round(customers.revenue_at_risk, 2) as revenue_at_risk
    ),
    row_number() over (
        partition by customers.market order by customers.revenue_at_risk desc, customer_id
    ) as risk_rank
from current_customers as customers
join forecasts
    on forecasts.run_id = {{ run_id }} and forecasts.market is not distinct from customers.market
where forecasts.trust = 'ranked' and {{ is_slipping }}
order by customers.market, risk_rank
