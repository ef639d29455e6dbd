-- The forecast, its checks and its fitted models.
create table forecasts (
    run_id integer not null,
    market varchar,
    horizon integer,
    trust varchar,
    auc double,
    expected_buyers double,
    expected_orders double,
    expected_spending double,
    spending_low double,
    spending_high double,
    revenue_at_risk double,
    slipping_customers bigint,
    slipping_revenue double,
    valuable_from double,
    is_seasonal boolean,
    is_sampled boolean
);

create table segment_forecasts (
    run_id integer not null,
    market varchar,
    segment_id integer not null,
    expected_buyers double,
    expected_orders double,
    expected_spending double,
    spending_low double,
    spending_high double,
    revenue_at_risk double,
    slipping_customers bigint,
    slipping_revenue double
);

create table backtests (
    run_id integer not null,
    market varchar,
    cut date,
    tenth integer,
    segment_id integer,
    customers bigint,
    expected_buyers double,
    actual_buyers bigint,
    last_period_buyers bigint,
    expected_orders double,
    actual_orders bigint,
    last_period_orders bigint,
    expected_spending double,
    actual_spending double,
    last_period_spending double
);

create table forecast_models (
    run_id integer not null,
    market varchar,
    parameters varchar
);
