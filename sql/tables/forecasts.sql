-- One row a market in a run on dated orders: the forecast for all its customers. New customers are not in it.
create table forecasts (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    horizon integer, -- The days after the as-of date that it covers.
    trust varchar, -- ranked, or why customers should not be ranked by it: alike, too few or too short.
    auc double, -- In the checks, the chance that a customer who bought had a higher forecast than one who did not. Where nine in ten bought: than one who bought less often. A coin gives 0.5.
    expected_buyers double, -- The sum of buy_probability.
    expected_orders double, -- The sum of expected_orders.
    expected_spending double, -- The sum of expected_spending.
    spending_low double, -- The low end of its 80% range, from the errors in backtests. NULL if they hold too few orders.
    spending_high double, -- The high end of that range.
    revenue_at_risk double, -- The sum of revenue_at_risk.
    slipping_customers bigint, -- The valuable customers with over a third of their usual spending at risk. NULL unless trust is ranked.
    slipping_revenue double, -- Their revenue_at_risk.
    valuable_from double, -- The expected_spending plus revenue_at_risk from which a customer is in the top quarter.
    is_seasonal boolean, -- Whether it allows for the season, which takes a year with orders in most weeks.
    is_sampled boolean -- Whether it was fitted and checked on a random sample of the customers.
);
