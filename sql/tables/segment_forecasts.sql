-- One row a segment in a run on dated orders: its members' forecasts, added up.
create table segment_forecasts (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    segment_id integer not null, -- The segment.
    expected_buyers double, -- The sum of buy_probability.
    expected_orders double, -- The sum of expected_orders.
    expected_spending double, -- The sum of expected_spending.
    spending_low double, -- The low end of its 80% range, from the errors in backtests. NULL if they hold too few orders.
    spending_high double, -- The high end of that range.
    revenue_at_risk double, -- The sum of revenue_at_risk.
    slipping_customers bigint, -- The valuable members with over a third of their usual spending at risk. NULL unless forecasts.trust is ranked.
    slipping_revenue double -- Their revenue_at_risk.
);
